//! Models that are as large as asked and easy to decide, so that only their size is on trial.

use std::fmt::Write;

use vouch_circuits::{Builder, Circuit, Latch, Lit};

/// A builder, with the literals of its inputs and of its latches.
fn start(inputs: usize, latches: usize) -> (Builder, Vec<Lit>, Vec<Lit>) {
    let mut leaves: Vec<Lit> = (1..=inputs + latches).map(Lit::positive).collect();
    let state = leaves.split_off(inputs);
    (Builder::new(1 + inputs + latches), leaves, state)
}

/// The text of the circuit. Its latches start at 0.
fn finish(gates: Builder, inputs: &[Lit], nexts: &[Lit], bads: &[Lit]) -> String {
    let reset = Lit::FALSE;
    let circuit = Circuit {
        inputs: inputs.len(),
        latches: nexts.iter().map(|&next| Latch { next, reset }).collect(),
        gates: gates.into_gates(),
        bads: bads.to_vec(),
        ..Circuit::default()
    };
    let mut text = Vec::new();
    circuit.write_ascii(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

fn tree(gates: &mut Builder, mut row: Vec<Lit>, join: fn(&mut Builder, Lit, Lit) -> Lit) -> Lit {
    while row.len() > 1 {
        let pairs = row.chunks(2).map(|pair| match *pair {
            [left, right] => join(gates, left, right),
            _ => pair[0],
        });
        row = pairs.collect();
    }
    row[0]
}

/// Two latches, of which one more input lets a signal of these inputs set one. Both are never set,
/// but nothing short of a search drops the signal from the cone.
fn latching(inputs: usize, is_safe: bool, signal: impl Fn(&mut Builder, &[Lit]) -> Lit) -> String {
    let (mut gates, inputs, latches) = start(1 + inputs, 2);
    let signal = signal(&mut gates, &inputs[1..]);
    let nexts = [gates.and(signal, inputs[0]), gates.and(signal, !inputs[0])];
    let bad = gates.and(latches[0], latches[1] ^ !is_safe);
    finish(gates, &inputs, &nexts, &[bad])
}

/// The parity of products of two inputs, no two of them alike.
pub fn gates(count: usize, is_safe: bool) -> String {
    let side = count.div_ceil(4).isqrt() + 1;
    latching(2 * side, is_safe, |gates, inputs| {
        let product = |at| gates.and(inputs[at % side], inputs[side + at / side]);
        let products = (0..count.div_ceil(4)).map(product).collect();
        tree(gates, products, Builder::xor)
    })
}

/// Each gate reads the one before and an input of its own, and a failure needs them all.
pub fn chain(depth: usize, is_safe: bool) -> String {
    latching(1 + depth, is_safe, |gates, inputs| {
        (inputs.iter()).fold(Lit::TRUE, |gate, &input| gates.and(gate, input))
    })
}

/// A shift register, none of whose latches may be set. It is safe as a ring.
pub fn latches(count: usize, is_safe: bool) -> String {
    let (mut gates, inputs, mut nexts) = start(1, count);
    let any = tree(&mut gates, nexts.clone(), Builder::or);
    nexts.rotate_right(1);
    if !is_safe {
        nexts[0] = inputs[0];
    }
    finish(gates, &inputs, &nexts, &[any])
}

/// Pipelines of five stages, each with the property that its tokens are never two stages apart,
/// which takes lemmas to prove. The last may let them in too early.
pub fn properties(count: usize, is_safe: bool) -> String {
    let (mut gates, inputs, latches) = start(count, 5 * count);
    let (mut nexts, mut bads) = (Vec::new(), Vec::new());
    for unit in 0..count {
        let [a, b, c, d, e] = std::array::from_fn(|at| latches[5 * unit + at]);
        let (busy, request) = (gates.or(a, b), inputs[unit]);
        let is_faulty = !is_safe && unit + 1 == count;
        let start = gates.and(request, if is_faulty { !a } else { !busy });
        nexts.extend([start, a, b, c, d]);
        bads.push(gates.and(c, e));
    }
    finish(gates, &inputs, &nexts, &bads)
}

/// A counter that can fail in the last of these steps, and no earlier, if its inputs are odd.
pub fn counter(steps: usize, inputs: usize) -> String {
    let bits = steps.ilog2() as usize + 1;
    let (mut gates, inputs, latches) = start(inputs, bits);
    let mut bad = tree(&mut gates, inputs.clone(), Builder::xor);
    let (mut nexts, mut carry) = (Vec::new(), Lit::TRUE);
    for (at, &bit) in latches.iter().enumerate() {
        nexts.push(gates.xor(bit, carry));
        carry = gates.and(bit, carry);
        bad = gates.and(bad, bit ^ ((steps - 1) >> at & 1 == 0));
    }
    finish(gates, &inputs, &nexts, &[bad])
}

/// The chain in BTOR2.
pub fn word_chain(depth: usize, is_safe: bool) -> String {
    let mut text = String::from(
        "1 sort bitvec 1\n2 zero 1\n3 state 1\n4 state 1\n5 init 1 3 2\n6 init 1 4 2\n\
         7 input 1\n8 input 1\n",
    );
    for last in (8..).step_by(2).take(depth) {
        writeln!(
            text,
            "{} input 1\n{} and 1 {last} {}",
            last + 1,
            last + 2,
            last + 1
        )
        .unwrap();
    }
    let [last, a, b, c, d, e, f] = std::array::from_fn(|at| 8 + 2 * depth + at);
    let second = if is_safe { 4 } else { -4 };
    text + &format!(
        "{a} and 1 {last} 7\n{b} and 1 {last} -7\n{c} next 1 3 {a}\n{d} next 1 4 {b}\n\
         {e} and 1 3 {second}\n{f} bad {e}\n"
    )
}

/// An automaton that adds 1 on each of its edges, and fails at the end.
pub fn automaton(edges: usize) -> String {
    let mut text = String::from("ASSIGN (0,1) x := 0\n");
    (1..=edges).for_each(|at| writeln!(text, "ASSIGN ({at},{}) x := (+ x 1)", at + 1).unwrap());
    let (last, error) = (edges + 1, edges + 2);
    text + &format!("ASSUME ({last},{error}) (EQ x {edges})\nERROR {error}\nENTRY 0\n")
}

/// A C program that fails after this many laps.
pub fn c_loop(laps: usize) -> String {
    format!(
        "#include <assert.h>\nint main(void) {{ int i = 0; while (i < {laps}) i++; assert(0); }}\n"
    )
}
