//! A full disk, a closed pipe or a signal leaves no part of a file and no process.

use std::{fs, thread};

use vouch_test_kit::{Run, Sandbox, run};

use crate::models::feed_endless_model;

/// Commands that write `disk/out.svg`. Only `draw` goes by that ending.
const WRITERS: [&str; 14] = [
    "vouch check examples/fifo.aag -o disk/out.svg",
    "vouch check examples/fifo.aag --certify --invariant disk/out.svg",
    "vouch check examples/fifo.aag -k --invariant disk/out.svg",
    "vouch check examples/fifo_broken.aag --shorten -o disk/out.svg",
    "vouch hwmcc examples/fifo_broken.aag disk/out.svg proof",
    "vouch check examples/programs/transfer_broken.cfa -o disk/out.svg",
    "vouch check examples/programs/transfer_broken.cfa --sarif disk/out.svg",
    "vouch check examples/programs/midpoint_broken.c --harness disk/out.svg",
    "vouch simulate examples/fifo_broken.aag trace --vcd disk/out.svg",
    "vouch simulate examples/fifo_broken.aag trace --shorten disk/out.svg",
    "vouch draw examples/arbiter.aag -o disk/out.svg",
    "vouch convert examples/fifo.aag -o disk/out.svg",
    "vouch-certify examples/fifo_broken.aag trace --report disk/out.svg",
    "vouch-certify examples/fifo_broken.aag trace --junit disk/out.svg",
];

fn with_trace() -> Sandbox {
    let sandbox = Sandbox::new();
    (sandbox.run("mkdir disk; vouch check examples/fifo_broken.aag -o trace")).answers("UNSAFE");
    sandbox
}

/// Runs a script with a file system of this many pages at `disk`, which no other process sees.
fn on_small_disk(sandbox: &Sandbox, pages: usize, script: &str) -> Run {
    fs::create_dir_all(sandbox.path("disk")).unwrap();
    let mount = format!("mount -t tmpfs -o nr_blocks={pages} none disk");
    let ran = sandbox.run(&format!(
        "unshare -rm sh -c '{mount} && touch mounted && {{ {script}; }}'"
    ));
    assert!(fs::remove_file(sandbox.path("mounted")).is_ok(), "{ran:#?}");
    ran
}

#[test]
#[ignore = "needs user namespaces; tests/run runs it"]
fn a_full_disk_is_an_error_that_keeps_the_older_file() {
    let sandbox = with_trace();
    for command in WRITERS {
        let script =
            format!("echo older >disk/out.svg; {command}; echo $?; ls -A disk; cat disk/*");
        let ran = on_small_disk(&sandbox, 1, &script);
        assert_eq!(ran.stdout, "2\nout.svg\nolder\n", "{ran:#?}");
        let error = "disk/out.svg: cannot write: No space left";
        ran.warns(error);
        assert_eq!(sandbox.files(), ["disk", "trace"]);
    }
}

#[test]
#[ignore = "needs user namespaces; tests/run runs it"]
fn wherever_the_disk_fills_up_no_audit_passes_on_a_part_of_the_evidence() {
    let sandbox = with_trace();
    let check = "vouch check examples/fifo_broken.aag -k -j1 -o disk >/dev/null";
    let script =
        format!("{check}; echo $?; vouch-certify --manifest disk/manifest.json; ls -A disk");
    for pages in 1.. {
        let ran = on_small_disk(&sandbox, pages, &script);
        assert!(!ran.stdout.contains(".vouch"), "{ran:#?}");
        if ran.stdout.starts_with("1\nVALID") {
            return assert!(pages > 3);
        }
        let is_refused = ran.stdout.starts_with("2\n") && !ran.stdout.contains("VALID");
        assert!(is_refused && ran.stderr.contains("No space"), "{ran:#?}");
    }
}

#[test]
#[ignore = "needs user namespaces; tests/run runs it"]
fn a_full_temporary_folder_is_not_blamed_on_the_evidence() {
    let sandbox = with_trace();
    let script = "TMPDIR=disk vouch check examples/arbiter.aag --certify; ls -A disk >&2";
    for pages in 1.. {
        let ran = on_small_disk(&sandbox, pages, script);
        assert_eq!(ran.stderr, "");
        if ran.stdout.starts_with("SAFE") {
            return assert!(pages > 1);
        }
        assert!(ran.stdout.starts_with("UNKNOWN (vouch-certify"), "{ran:#?}");
    }
}

#[test]
#[ignore = "needs user namespaces; tests/run runs it"]
fn a_full_temporary_folder_is_not_blamed_on_the_preprocessor() {
    let script = "TMPDIR=disk vouch check examples/programs/stack.c";
    on_small_disk(&Sandbox::new(), 1, script)
        .refuses("cannot write to the temporary folder: No space");
}

#[test]
fn a_limit_on_file_size_keeps_the_older_file() {
    let sandbox = with_trace();
    sandbox.write("disk/out.svg", "older");
    for command in WRITERS
        .iter()
        .filter(|command| !command.contains("--certify"))
    {
        let ran = sandbox.run(&format!("ulimit -c 0; ulimit -f 0; exec {command}"));
        match command.starts_with("vouch-certify") {
            true => assert_eq!((ran.code, &*ran.stdout), (None, ""), "killed by SIGXFSZ"),
            false => drop(ran.refuses("File too large")),
        }
        assert_eq!(
            sandbox.run("ls -A disk; cat disk/*").stdout,
            "out.svg\nolder"
        );
        assert_eq!(sandbox.files(), ["disk", "trace"]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_or_closed_stream_is_no_crash() {
    let sandbox = with_trace();
    sandbox.run(
        "mkfifo pipe; printf '1\\nb0\\n0\\n\\n.\\n' >short; echo 'aag 1 0 1 0 0 1\n2 3\n2' >toggle",
    );
    for (command, code) in [
        ("vouch check examples/fifo_broken.aag -k", 1),
        ("vouch check examples/programs/midpoint_broken.c --json", 1),
        ("vouch simulate toggle short", 0),
        ("vouch draw toggle", 0),
        ("vouch convert toggle", 0),
        ("vouch-certify toggle short", 1),
    ] {
        let full = sandbox.run(&format!("{command} >/dev/full"));
        full.refuses("No space left");
        for streams in [">&4 2>&4", ">&- 2>&-", "2>/dev/full"] {
            sandbox.expect(
                code,
                &format!("exec 3<>pipe 4>pipe 3<&-; {command} {streams}"),
            );
        }
    }
}

#[test]
fn a_signal_takes_each_helper_with_it_and_their_children_and_files() {
    // A run is over once all have closed descriptor 3, which every descendant inherits.
    let mock = r#"touch "$TMPDIR/own"; (sleep 20; echo stray >&3) & kill -s $SIGNAL $TOP; wait"#;
    let pair = r#"{"model": "examples/programs/midpoint.c", "evidence": "list"}"#;
    for (helper, command) in [
        (
            "vouch-certify",
            "./vouch check examples/fifo.aag --certify -o out",
        ),
        (
            "python3",
            "env VOUCH_PYTHON= vouch check examples/fifo.sv -o out",
        ),
        (
            "python3",
            "env VOUCH_PYTHON= vouch convert examples/fifo.sv -o out",
        ),
        ("dot", "vouch draw examples/arbiter.aag -o out.svg"),
        ("cc", "vouch check examples/programs/midpoint.c -o out"),
        ("cc", "vouch-certify --manifest list --report out"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.link("vouch");
        sandbox.write(
            "list",
            format!(r#"{{"format_version": 1, "pairs": [{pair}]}}"#),
        );
        sandbox.run(&format!(
            "mkdir bin; ln -s ../data/mock/vouch-certify bin/{helper}"
        ));
        for signal in ["TERM", "KILL"] {
            let ran = sandbox.run(&format!(
                "export PATH=\"$PWD/bin:$PATH\" MOCK_CERTIFIER='{mock}' SIGNAL={signal} TOP=$$; \
                 exec {command} 3>&1"
            ));
            assert!(matches!(ran.code, None | Some(3)), "{ran:#?}");
            assert!(!ran.stdout.contains("stray"), "{ran:#?}");
            assert_eq!(sandbox.files(), ["bin", "list", "vouch"], "{ran:#?}");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_signal_in_the_middle_of_a_write_keeps_the_older_file() {
    // The waveform of these toggling latches would be some gigabytes long.
    const LATCHES: usize = 2000;
    let sandbox = Sandbox::new();
    let latches = (1..=LATCHES).map(|var| format!("{} {}\n", 2 * var, 2 * var + 1));
    let latches: String = latches.collect();
    sandbox.write(
        "model",
        format!("aag {LATCHES} 0 {LATCHES} 0 0 1\n{latches}2\n"),
    );
    let (state, steps) = ("0".repeat(LATCHES), "\n".repeat(200_000));
    sandbox.write("trace", format!("1\nb0\n{state}\n{steps}.\n"));
    sandbox.write("wave", "older");
    for signal in ["TERM", "KILL"] {
        let script = "exec vouch simulate model trace --vcd wave";
        let mut child = sandbox.spawn(script);
        let counts = format!("/proc/{}/io", child.id());
        while fs::read_to_string(&counts).unwrap().contains("wchar: 0\n") {
            assert!(child.try_wait().unwrap().is_none());
            thread::yield_now();
        }
        run(&format!("kill -s {signal} {}", child.id()));
        assert_eq!(Run::finish(script, child).code, None);
        assert_eq!(sandbox.files(), ["model", "trace", "wave"]);
        assert_eq!(sandbox.read("wave"), b"older");
    }
}

#[test]
fn a_killed_search_leaves_nothing_and_nohup_outlasts_a_hangup() {
    for (prefix, signals, code) in [("", "KILL", None), ("nohup", "HUP TERM", Some(3))] {
        let sandbox = Sandbox::new();
        let script = format!("exec {prefix} vouch check - --certify -o evidence");
        let (child, stdin) = feed_endless_model(&sandbox, &script);
        drop(stdin);
        let pid = child.id();
        run(&format!(
            "for s in {signals}; do sleep 0.1; kill -s $s {pid}; done"
        ));
        let ended = Run::finish(&script, child);
        assert!(
            ended.code == code && !ended.stdout.contains("HUP"),
            "{ended:#?}"
        );
        assert_eq!(sandbox.files(), [""; 0]);
    }
}
