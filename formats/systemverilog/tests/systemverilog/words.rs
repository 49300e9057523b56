//! The word-level model, as a file and as the source of waveforms.

use vouch_words::{Model, Run};

use crate::read;

const DESIGN: &str = "module inner (input [2:0] v); wire [3:0] sum = v + 4'd9; endmodule
    module top (input clk, input [2:0] a);
      logic [1:0] half, ram[8];
      initial half[0] = 1;
      inner \\odd;name (a);
      always @(posedge clk) begin ram[a] <= half; assert (ram[5] != 3); assume (a != 1); end
      assert property (s_eventually $signed(a) < 0);
    endmodule";

#[test]
fn a_model_is_read_back_from_btor2_as_the_same_circuit() {
    let model = read(DESIGN).model;
    let mut text = Vec::new();
    model.write_btor2(&mut text).unwrap();
    let [before, after] = [model, Model::parse(&text).unwrap()].map(|it| it.to_circuit().unwrap());
    assert_eq!((before.gates, before.latches), (after.gates, after.latches));
    assert_eq!(
        (before.bads, before.constraints, before.justice),
        (after.bads, after.constraints, after.justice)
    );
}

#[test]
fn a_trace_of_the_circuit_gives_every_signal_its_value() {
    let design = read(DESIGN);
    let bits = design.bits().unwrap();
    let ones = ["a[0]", "a[2]", "half[1]"];
    let signals = Vec::from_iter(
        bits.circuit
            .named_signals()
            .map(|(_, name, _)| ones.contains(&name)),
    );
    let (inputs, latches) = signals.split_at(bits.circuit.inputs);
    let frames = bits.frames(latches, &[inputs.to_vec(), inputs.to_vec()]);
    let mut run = Run::start(&design.model, &frames).unwrap();
    let node = |name: &str| {
        design
            .signals
            .iter()
            .find(|it| it.name.ends_with(name))
            .unwrap()
            .node
    };
    assert_eq!(
        [run.word(node("sum")), run.word(node("half"))],
        [14_u8.into(), 3_u8.into()]
    );
    assert!(run.advance());
    assert_eq!(
        Vec::from_iter(run.touched(node("ram"))),
        [(&5_u8.into(), &3_u8.into())]
    );
}
