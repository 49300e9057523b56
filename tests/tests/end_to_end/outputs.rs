//! Files, pipes and the two standard streams.

use vouch_test_kit::{Sandbox, run};

use crate::models::with_endless_model;

#[test]
fn evidence_can_be_piped_to_the_certifier() {
    for (model, verdict) in [("fifo", "safe"), ("fifo_broken", "unsafe")] {
        let model = format!("examples/{model}.aag");
        let piped = run(&format!(
            "vouch check {model} -o - | vouch-certify {model} - --expect {verdict}"
        ));
        piped.answers(&format!("VALID {verdict}"));
        assert!(
            piped.stderr.starts_with(&verdict.to_uppercase()),
            "{piped:#?}"
        );
    }
}

#[test]
fn a_gzipped_model_on_stdin_is_certified() {
    run("gzip <examples/fifo.aag | vouch check - --certify").answers("SAFE");
}

#[test]
fn the_name_of_a_proof_chooses_its_encoding() {
    let sandbox = Sandbox::new();
    for (name, magic) in [("p.aag", b"aag "), ("p.aig", b"aig "), ("p", b"aig ")] {
        (sandbox.run(&format!("vouch check examples/fifo.aag -o {name}"))).answers("SAFE");
        assert!(sandbox.read(name).starts_with(magic), "{name}");
    }
    assert_eq!(sandbox.files(), ["p", "p.aag", "p.aig"]);
}

#[test]
fn the_invariant_uses_latch_names_and_is_evidence_too() {
    let sandbox = Sandbox::new();
    (sandbox.run("vouch check examples/arbiter.aag --invariant clauses")).answers("SAFE");
    assert!(sandbox.text("clauses").contains("token[0]"));
    (sandbox.run("vouch-certify examples/arbiter.aag clauses")).answers("VALID safe");
}

#[test]
fn a_failing_model_has_no_invariant() {
    let sandbox = Sandbox::new();
    (sandbox.run("vouch check examples/arbiter_broken.aag --invariant clauses")).answers("UNSAFE");
    assert_eq!(sandbox.files(), [""; 0]);
}

#[test]
fn the_model_is_never_overwritten() {
    let sandbox = Sandbox::new();
    sandbox.run("cp examples/fifo.aag model && ln -s model soft && ln model hard");
    for arguments in [
        "model -o model",
        "model -o tmp/../model",
        "model -o soft",
        "model --invariant hard",
        "- -o model <model",
    ] {
        (sandbox.run(&format!("vouch check {arguments}"))).refuses("overwrite an input");
        assert_eq!(sandbox.read("model"), sandbox.read("examples/fifo.aag"));
    }
}

#[test]
fn hopeless_outputs_are_refused_before_the_search() {
    let sandbox = with_endless_model();
    for (flags, error) in [
        ("-o absent/proof", "absent/proof: cannot write"),
        ("-o absent/", "absent/: cannot write"),
        ("--invariant tmp", "tmp: cannot write"),
        ("-o same --invariant ./same", "both name"),
        ("-o - --invariant -", "both name"),
    ] {
        (sandbox.run(&format!("vouch check model --timeout 60 {flags}"))).refuses(error);
    }
    assert_eq!(sandbox.files(), ["model"]);
}

#[test]
fn a_closed_pipe_loses_the_text_but_not_the_status() {
    // Lost evidence is an error, unlike a lost verdict.
    for (flags, code) in [("", 1), ("-o -", 2)] {
        let closed_pipe = "mkfifo pipe; exec 3<>pipe 4>pipe 3<&-";
        let ended = run(&format!(
            "{closed_pipe}; vouch check examples/fifo_broken.aag {flags} >&4"
        ));
        ended.exits(code);
        assert!(!ended.stderr.contains("panicked"), "{ended:#?}");
    }
}
