//! Designs and set-ups that get an error.

use vouch_test_kit::run;

use super::with_design;

#[test]
fn unusable_sources_are_explained_and_nothing_is_written() {
    for (design, cause) in [
        (
            "module one; endmodule module two; endmodule",
            "choose one with --top",
        ),
        ("", "no module"),
        ("module top;\nwire a = ;\nendmodule", "top.sv:2"),
        (
            "module top (output a, b);\nassign a = !b, b = a;\nendmodule",
            "loop",
        ),
    ] {
        let sandbox = with_design(design);
        sandbox.run("vouch check top.sv -o out").refuses(cause);
        assert_eq!(sandbox.files(), ["top.sv"]);
    }
    run("vouch check examples/programs/stack.c --top stack").refuses("are for designs");
    run("vouch check examples/fifo.sv --top nothing").refuses("nothing");
    run("vouch check examples/fifo.sv absent.sv").refuses("absent.sv: cannot read");
}

#[test]
fn a_missing_python_gets_advice() {
    run("vouch=$(command -v vouch); VOUCH_PYTHON= PATH= $vouch check examples/fifo.sv")
        .refuses("pip install");
    run("VOUCH_PYTHON=./absent vouch check examples/fifo.sv").refuses("no program ./absent");
}
