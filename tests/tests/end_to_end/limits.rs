//! Limits and signals end a run with UNKNOWN, and leave no file behind.

use vouch_test_kit::{Run, Sandbox, run};

use crate::models::{feed_endless_model, with_endless_model};

#[test]
fn a_timeout_stops_every_circuit_engine_quietly_and_keeps_an_older_file() {
    for engine in "portfolio ic3 abstraction signals bmc induction simulation".split(' ') {
        let sandbox = with_endless_model();
        sandbox.write("evidence", "older");
        let flags = "--timeout 0.3 -o evidence --invariant clauses --certify";
        let stopped = sandbox.run(&format!("vouch check model --engine {engine} {flags}"));
        stopped.answers("UNKNOWN").says("depth reached: ");
        assert_eq!(stopped.stderr, "", "a pipe gets no progress line");
        assert_eq!(sandbox.files(), ["evidence", "model"]);
        assert_eq!(sandbox.read("evidence"), b"older");
    }
}

#[test]
fn json_gives_the_reason_and_no_evidence() {
    let sandbox = with_endless_model();
    let stopped = sandbox.run("vouch check model --timeout 0.2 -o evidence --certify --json");
    let report = stopped.json();
    stopped.exits(3);
    assert_eq!(report["verdict"], "unknown");
    assert_eq!(report["certified"], false);
    assert!(report["reason"].as_str().unwrap().starts_with("time limit"));
    assert!(report["evidence"].is_null() && report["statistics"]["depth"].is_u64());
}

#[test]
fn the_memory_limit_holds_in_the_search_and_in_the_reader() {
    let sandbox = with_endless_model();
    (sandbox.run("vouch check model --memory 1")).answers("UNKNOWN (memory limit of 1 MiB");
    run("vouch check /dev/zero --memory 64").answers("UNKNOWN (memory limit of 64 MiB");
}

#[test]
fn a_timeout_ends_a_stalled_read() {
    let (sandbox, script) = (Sandbox::new(), "vouch check - --timeout 0.1");
    let mut child = sandbox.spawn(script);
    let _open = child.stdin.take();
    Run::finish(script, child)
        .answers("UNKNOWN (time limit")
        .says("while reading");
}

#[test]
fn signals_end_a_search_or_a_stalled_read() {
    for signal in ["INT", "TERM"] {
        for stalled in [false, true] {
            let (sandbox, script) = (Sandbox::new(), "exec vouch check - -o evidence");
            let (child, stdin) = feed_endless_model(&sandbox, script);
            let _open = stalled.then_some(stdin);
            run(&format!("kill -s {signal} {}", child.id()));
            Run::finish(script, child).answers(&format!("UNKNOWN (interrupted by SIG{signal}"));
            assert_eq!(sandbox.files(), [""; 0]);
        }
    }
}
