//! `vouch draw`, `vouch simulate` and `vouch convert`.

use vouch_test_kit::{Run, Sandbox, run};

/// `cpu.count` counts while `step` is 1, and is bad at 3. Nothing reads `noise` or the free `junk`.
const COUNTER: &str = "aag 12 2 3 1 7 1\n2\n4\n6 16\n8 22\n10 10 10\n8\n24\n\
    12 6 2\n14 7 3\n16 15 13\n18 12 8\n20 13 9\n22 21 19\n24 8 6\n\
    i0 step\ni1 noise\nl0 cpu.count[0]\nl1 cpu.count[1]\nl2 junk\no0 high\nb0 three\n";

/// Idles, passes the failure in step 5, and goes on.
const LONG_TRACE: &str = "1\nb0\n001\n01\n11\n00\n10\n11\n10\n11\n.\n";

fn with_counter() -> Sandbox {
    Sandbox::with(&[("counter.aag", COUNTER), ("long.aiw", LONG_TRACE)])
}

#[track_caller]
pub fn printed(run: Run) -> String {
    assert!(run.code == Some(0) && run.stderr.is_empty(), "{run:#?}");
    run.stdout
}

fn words(table: &str) -> Vec<String> {
    let row = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    table.lines().map(row).collect()
}

#[test]
fn the_exercise_gives_its_picture_its_table_and_safe() {
    run("vouch check examples/exercise.aag --certify").answers("SAFE");
    let table = printed(run(
        "vouch simulate examples/exercise.aag --inputs 10,11,01",
    ));
    assert_eq!(
        words(&table),
        [
            "input input latch next output",
            "time I0 I1 L0 L0 O0",
            "0 1 0 0 0 0",
            "1 1 1 0 1 0",
            "2 0 1 1 1 0"
        ]
    );

    // Graphviz's own account of the picture: `node NAME X Y W H LABEL STYLE SHAPE COLOUR FILL`.
    let layout = printed(run("vouch draw examples/exercise.aag | dot -Tplain"));
    let look = |line: &str| {
        let (_, look) = line.strip_prefix("node ")?.split_once(" filled ")?;
        Some(look.to_owned())
    };
    let looks: Vec<String> = layout.lines().filter_map(look).collect();
    let count = |wanted: &str| looks.iter().filter(|look| look.starts_with(wanted)).count();
    assert_eq!(
        [
            "triangle blue lightblue",
            "diamond deeppink pink",
            "box",
            "oval",
            ""
        ]
        .map(count),
        [3, 1, 1, 5, 10]
    );
    let text = printed(run("vouch draw examples/exercise.aag"));
    let dotted: Vec<&str> = (text.lines())
        .filter_map(|line| line.trim().strip_suffix(" [arrowhead=dot];"))
        .collect();
    assert_eq!(
        dotted,
        [
            "n2 -> n14",
            "n6 -> n14",
            "n12 -> n10",
            "n14 -> n10",
            "n6 -> n16"
        ]
    );
}

#[test]
fn pictures_are_rendered_by_their_extension_and_names_stay_text() {
    let sandbox = Sandbox::new();
    sandbox.write("odd.aag", "aag 1 1 0 1 0\n2\n2\ni0 a\"];\\N&lt;<b>\\\n");
    printed(sandbox.run("vouch draw odd.aag -o p.png && vouch draw odd.aag -o p.svg"));
    assert!(sandbox.read("p.png").starts_with(b"\x89PNG"));
    let svg = sandbox.text("p.svg");
    assert!(
        svg.contains(">a&quot;];\\N&amp;lt;&lt;b&gt;\\</text>"),
        "{svg}"
    );
    sandbox.run("vouch draw odd.aag -o p.jpeg").refuses("*.svg");
    (sandbox.run("vouch=$(command -v vouch); PATH= $vouch draw odd.aag -o q.svg"))
        .refuses("apt install graphviz");
    sandbox.write("wide.aig", "aig 1001 1001 0 0 0\n");
    sandbox
        .run("vouch draw wide.aig -o q.svg")
        .refuses("at most 1000");
    printed(sandbox.run("vouch draw wide.aig -o q.dot"));
    assert_eq!(
        sandbox.files(),
        ["odd.aag", "p.png", "p.svg", "q.dot", "wide.aig"]
    );
}

#[test]
fn a_picture_can_show_one_cone_in_one_step() {
    let sandbox = with_counter();
    let whole = printed(sandbox.run("vouch draw counter.aag"));
    let cone =
        printed(sandbox.run("vouch draw counter.aag --property three --trace long.aiw --step 5"));
    for outside in ["noise", "junk", "high"] {
        assert!(
            whole.contains(outside) && !cone.contains(outside),
            "{outside}"
        );
    }
    assert!(
        cone.contains("b0=1") && cone.contains("n24 [shape=oval, label=24, fillcolor=palegreen]")
    );
    let earlier = printed(sandbox.run("vouch draw counter.aag --trace long.aiw --step 4"));
    assert!(earlier.contains("b0=0") && earlier.contains("label=24, fillcolor=gray88"));
    (sandbox.run("vouch draw counter.aag --trace long.aiw --step 7")).refuses("the last is 6");
    (sandbox.run("vouch draw counter.aag --property four")).refuses("no property");
}

#[test]
fn a_table_has_buses_and_takes_inputs_by_name() {
    let table = with_counter().run(
        "vouch simulate counter.aag --inputs 'step=1 noise=x,,step=1' --initial junk=1 --show noise,cpu.count,junk",
    );
    assert_eq!(
        words(&printed(table))[1..],
        [
            "time noise cpu.count junk cpu.count junk",
            "0 x 00 1 01 1",
            "1 0 01 1 01 1",
            "2 0 01 1 10 1"
        ]
    );
}

#[test]
fn a_waveform_has_scopes_buses_and_the_properties() {
    let dump =
        printed(with_counter().run("vouch simulate counter.aag --inputs 1x,10,10,00 --vcd -"));
    let expected = "$timescale 1ns $end
        $scope module bad $end $var wire 1 % b0_three $end $upscope $end
        $scope module design $end
        $var wire 1 & high $end $var reg 1 ' junk $end $var wire 1 ( noise $end $var wire 1 ) step $end
        $scope module cpu $end $var reg 2 * count [1:0] $end $upscope $end
        $upscope $end $enddefinitions $end
        #0 0% 0& 0' x( 1) b00 * #10 0( b01 * #20 1& b10 * #30 1% 0) b11 * #40";
    let (_, dump) = dump.split_once('\n').unwrap();
    assert_eq!(words(dump).join(" "), words(expected).join(" "));
}

#[test]
fn a_trace_is_shortened_to_what_matters() {
    let sandbox = with_counter();
    printed(sandbox.run("vouch simulate counter.aag long.aiw --shorten short.aiw"));
    assert_eq!(
        sandbox.read("short.aiw"),
        b"1\nb0\n00x\n1x\n1x\n1x\nxx\n.\n"
    );
    sandbox
        .run("vouch-certify counter.aag short.aiw")
        .answers("VALID unsafe");
}

#[test]
fn a_lasso_keeps_its_loop() {
    let (sandbox, lasso) = (Sandbox::new(), "1\nj0\n0\n0\n1\n1\n.\n");
    sandbox.write("copy.aag", "aag 2 1 1 0 0 0 0 1\n2\n4 2\n1\n4\n");
    sandbox.write("lasso.aiw", lasso);
    let table =
        printed(sandbox.run("vouch simulate copy.aag lasso.aiw --shorten same.aiw --vcd w"));
    assert!(table.ends_with("the run repeats from step 2\n"), "{table}");
    assert_eq!(sandbox.read("same.aiw"), lasso.as_bytes());
    assert!(sandbox.text("w").ends_with("#20\n1&\n1'\n1(\n#30\n"));
}

#[test]
fn runs_that_do_not_fit_are_explained() {
    let sandbox = with_counter();
    let simulate = |flags: &str| sandbox.run(&format!("vouch simulate counter.aag {flags}"));
    simulate("").refuses("either a trace or --inputs");
    simulate("--inputs 10,1").refuses("step 1 has 1 values, but the model has 2 inputs");
    simulate("--inputs 12").refuses("expected 0, 1 or x");
    simulate("--inputs stop=1").refuses("nothing is called \"stop\"");
    simulate("--inputs 10 --initial 100").refuses("contradicts the reset of latch 0");
    simulate("--inputs 10 --shorten short").refuses("reaches no bad state");
    simulate("long.aiw --vcd same --shorten ./same").refuses("both name");
    sandbox.write("miss.aiw", "1\nb0\n000\n10\n.\n");
    assert!(
        simulate("miss.aiw")
            .stderr
            .contains("claims b0, which it does not reach")
    );
    let broken = run("vouch simulate examples/fifo.aag --inputs pop=1");
    assert!(
        broken
            .stderr
            .contains("step 0 breaks the constraint c1 (no_pop_when_empty)"),
        "{broken:#?}"
    );
}

#[test]
fn no_input_is_overwritten() {
    let sandbox = with_counter();
    sandbox.write("long.txt", LONG_TRACE);
    for command in [
        "convert counter.aag ./counter.aag",
        "draw counter.aag --trace long.txt -o long.txt",
        "simulate counter.aag long.aiw --shorten long.aiw",
        "simulate - long.aiw --vcd counter.aag <counter.aag",
    ] {
        sandbox
            .run(&format!("vouch {command}"))
            .refuses("refusing to overwrite");
    }
    assert_eq!(sandbox.read("counter.aag"), COUNTER.as_bytes());
    assert_eq!(sandbox.read("long.aiw"), LONG_TRACE.as_bytes());
}

#[test]
fn conversion_keeps_the_circuit() {
    let sandbox = with_counter();
    let back = sandbox.run("vouch convert counter.aag c.aig && vouch convert c.aig");
    assert_eq!(printed(back), COUNTER);
    assert!(sandbox.read("c.aig").starts_with(b"aig "));
    sandbox
        .run("vouch convert c.aig -o c.btor2")
        .refuses("only plain AIGER");
    for (value, verdict) in [("01", "UNSAFE"), ("10", "SAFE")] {
        let model = format!(
            "1 sort bitvec 1\n2 sort bitvec 2\n3 input 1\n4 uext 2 3 1\n5 const 2 {value}\n6 eq 1 4 5\n7 bad 6\n"
        );
        sandbox.write("m.btor2", model);
        (sandbox.run("vouch convert m.btor2 -o m.aag && vouch check m.aag")).answers(verdict);
    }
}
