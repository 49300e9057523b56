//! `--executor slurm`, on a one-node Slurm of the test's own.

use std::ffi::OsStr;
use std::net::{TcpListener, ToSocketAddrs};
use std::os::unix::ffi::OsStrExt;
use std::process::Child;
use std::time::Duration;
use std::{fs, thread};

use serde_json::json;
use tempfile::TempDir;
use vouch_test_kit::{Run, Sandbox};

use super::{SAFE, UNSAFE, column, marked, mocking, with_models, write_manifest};

const BATCH: &str = "vouch batch --executor slurm -o out";

/// Each daemon ends when its standard input closes, so also if the test is killed.
const DAEMON: &str = "-D >>$DIR/log 2>&1 & read -r nothing; scancel --me; kill $!; wait";

struct Cluster {
    folder: TempDir,
    daemons: Vec<Child>,
}

impl Cluster {
    fn start() -> Cluster {
        let sandbox = Sandbox::new();
        let ask = |script| sandbox.run(script).stdout.trim().to_owned();
        let found = "PATH=$PATH:/usr/sbin; command -v slurmctld && command -v slurmd";
        sandbox.expect(0, found);
        // The daemons listen on the host name's address, and trust whoever connects.
        let addresses = (ask("hostname"), 0).to_socket_addrs().into_iter().flatten();
        let address = addresses
            .map(|address| address.ip())
            .find(|ip| ip.is_ipv4());
        let address = address.filter(|ip| ip.is_loopback());
        let address = address.expect("this host's name must stand for a loopback address");
        // Slurm's sockets need a short path.
        let folder = TempDir::new_in("/tmp").unwrap();
        let listeners = [(); 2].map(|()| TcpListener::bind((address, 0)).unwrap());
        let ports = listeners.map(|listener| listener.local_addr().unwrap().port());
        let configuration = sandbox.text("data/slurm.conf");
        let configuration = (configuration.replace("@HOST@", &ask("hostname -s")))
            .replace("@USER@", &ask("id -un"))
            .replace("@DIR@", folder.path().to_str().unwrap())
            .replace("127.0.0.1", &address.to_string());
        let ports = format!("SlurmctldPort={}\nSlurmdPort={}\n", ports[0], ports[1]);
        fs::write(folder.path().join("slurm.conf"), ports + &configuration).unwrap();

        let mut cluster = Cluster {
            folder,
            daemons: Vec::new(),
        };
        for daemon in ["slurmctld", "slurmd"] {
            let script =
                cluster.script(&format!("cd $DIR; PATH=$PATH:/usr/sbin; {daemon} {DAEMON}"));
            cluster.daemons.push(sandbox.spawn(&script));
        }
        cluster.wait_for(&sandbox, "sinfo --noheader --format=%t | grep -qx idle");
        cluster
    }

    fn script(&self, script: &str) -> String {
        let folder = self.folder.path().display();
        format!("DIR={folder}; export SLURM_CONF=$DIR/slurm.conf; {script}")
    }

    fn run(&self, sandbox: &Sandbox, script: &str) -> Run {
        sandbox.run(&self.script(script))
    }

    #[track_caller]
    fn wait_for(&self, sandbox: &Sandbox, condition: &str) {
        for _ in 0..600 {
            if self.run(sandbox, condition).code == Some(0) {
                return;
            }
            thread::sleep(Duration::from_millis(100));
        }
        panic!(
            "never `{condition}`: {}",
            self.run(sandbox, "cat $DIR/log").stdout
        );
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        for daemon in self.daemons.iter_mut().rev() {
            let _ = daemon.wait();
        }
    }
}

fn submissions(run: &Run) -> usize {
    run.stderr.matches("submitted vouch-").count()
}

#[test]
#[ignore = "needs Slurm; tests/run runs it"]
fn arrays_are_split_by_size_and_request_and_merged() {
    let cluster = Cluster::start();
    let sandbox = with_models(&[
        ("a.aag", SAFE),
        ("b.aag", UNSAFE),
        ("c.aag", "aag"),
        ("d '\"$(x)\n.aag", SAFE),
    ]);
    fs::write(
        sandbox.path("in").join(OsStr::from_bytes(b"\xff.aag")),
        UNSAFE,
    )
    .unwrap();
    let jobs = json!([
        {"model": "in/a.aag", "timeout": 100, "memory": 400},
        {"model": "in/a.aag", "memory": 4000000},
    ]);
    write_manifest(&sandbox, "list.json", jobs);
    let folder = "\"o 'u' %j \\$t\"";
    let script = format!(
        "ln -s {folder} out; vouch batch --executor slurm -o {folder} in list.json --sbatch=--comment='a b'"
    );
    let run = cluster.run(&sandbox, &script);
    run.exits(1)
        .says("sbatch failed: sbatch: error: Memory specification");
    assert_eq!(submissions(&run), 3, "{run:#?}");
    assert_eq!(
        column(&sandbox, "status"),
        "passed failed error passed failed passed error"
    );
    let history = "squeue --noheader --states=all --array --format='%l %m %k' | sort | uniq -c";
    cluster
        .run(&sandbox, history)
        .says("5 24:00 0 a b")
        .says("1 5:00 628M a b");
    assert_eq!(sandbox.run("ls out/slurm").stdout, "");
}

#[test]
#[ignore = "needs Slurm; tests/run runs it"]
fn a_task_that_is_killed_or_never_runs_costs_one_job() {
    let cluster = Cluster::start();
    let sandbox = with_models(&[
        ("a.aag", &marked(SAFE, "odd")),
        ("b.aag", SAFE),
        ("c.aag", SAFE),
    ]);
    let mock = mocking(
        &sandbox,
        "scancel ${SLURM_ARRAY_JOB_ID}_1; kill -s STOP $PPID; scancel ${SLURM_ARRAY_JOB_ID}_0; sleep 60",
    );
    cluster
        .run(&sandbox, &format!("{mock} ./{BATCH} in -j 1"))
        .exits(3);
    assert_eq!(column(&sandbox, "status"), "aborted aborted passed");
    let reasons = column(&sandbox, "reason");
    assert!(reasons.contains("Slurm never ran the task"), "{reasons}");
}

#[test]
#[ignore = "needs Slurm; tests/run runs it"]
fn a_signal_cancels_the_array_and_a_kill_leaves_it_to_the_next_batch() {
    let cluster = Cluster::start();
    let sandbox = with_models(&[("a.aag", SAFE), ("b.aag", UNSAFE)]);
    let queue = || {
        cluster
            .run(&sandbox, "squeue --noheader --format=%F")
            .stdout
    };
    let cut_short = |signal: &str| {
        let script = cluster.script(&format!("exec {BATCH} in --sbatch=--hold 2>{signal}"));
        let batch = sandbox.spawn(&script);
        cluster.wait_for(
            &sandbox,
            &format!("grep -q 'waiting for Slurm: JobHeld' {signal}"),
        );
        sandbox.run(&format!("kill -s {signal} {}", batch.id()));
        Run::finish(&script, batch)
    };
    cut_short("TERM").exits(3).says("UNKNOWN (2 aborted)");
    assert_eq!(queue(), "");

    assert_eq!(cut_short("KILL").code, None);
    let script = format!("{BATCH} in & scontrol release {}; wait $!", queue().trim());
    let run = cluster.run(&sandbox, &script);
    run.exits(1);
    assert_eq!(submissions(&run), 0, "{run:#?}");
    assert_eq!(column(&sandbox, "verdict"), "safe unsafe");

    sandbox.run("rm KILL");
    assert_eq!(cut_short("KILL").code, None);
    cluster
        .run(&sandbox, "vouch batch in -o out")
        .exits(1)
        .says("2 from the cache");
    assert_eq!(queue(), "");
}
