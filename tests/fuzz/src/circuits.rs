//! AIGER and BTOR2 models.

use std::io;

use fastrand::Rng;
use vouch_certifier::{Options, certify, certify_btor2};
use vouch_circuits::{Circuit, PropertyId};
use vouch_evidence::circuits::{Evidence, Trace, Witness};
use vouch_evidence::words::Counterexample;
use vouch_words::Model;

use crate::refusal::{accepted, accepted_or_placed};

/// A few bytes can declare millions of inputs, which take long to write.
const MOST_WRITTEN_VARIABLES: usize = 10_000;

pub fn written(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    bytes
}

pub fn aiger(input: &[u8]) -> bool {
    accepted(input, Witness::parse(input));
    let circuit = accepted_or_placed(input, Circuit::parse(input));
    circuit.inspect(check_circuit).is_some()
}

/// It can be simulated, and comes back from both kinds of file.
pub fn check_circuit(circuit: &Circuit) {
    if circuit.var_count() > MOST_WRITTEN_VARIABLES {
        return;
    }
    assert!(circuit.reset_order().is_ok());
    let ascii = written(|out| circuit.write_ascii(out));
    let binary = written(|out| circuit.write_binary(out));
    for file in [ascii, binary] {
        assert_eq!(essence(&Circuit::parse(&file).unwrap()), essence(circuit));
    }
}

/// All but the file's numbering, the order of a gate's operands and the blanks around text.
fn essence(circuit: &Circuit) -> Circuit {
    let mut bare = Circuit {
        inputs: circuit.inputs,
        ..Circuit::default()
    };
    bare.latches = circuit.latches.clone();
    bare.gates = (circuit.gates.iter().map(|&[a, b]| [a.max(b), a.min(b)])).collect();
    (bare.outputs, bare.bads) = (circuit.outputs.clone(), circuit.bads.clone());
    bare.constraints = circuit.constraints.clone();
    (bare.justice, bare.fairness) = (circuit.justice.clone(), circuit.fairness.clone());
    let words = |text: &String| text.split_whitespace().collect::<Vec<_>>().join(" ");
    bare.symbols = (circuit
        .symbols
        .iter()
        .map(|(&key, name)| (key, words(name))))
    .collect();
    bare.symbols.retain(|_, name| !name.is_empty());
    bare.comments = circuit.comments.iter().map(words).collect();
    bare
}

pub fn btor2(input: &[u8]) -> bool {
    let Some(model) = accepted_or_placed(input, Model::parse(input)) else {
        return false;
    };
    if is_quick_to_blast(input)
        && let Some(circuit) = accepted_or_placed(input, model.to_circuit())
    {
        check_circuit(&circuit);
        let rng = &mut Rng::with_seed(input.len() as u64);
        for index in 0..circuit.bads.len().min(4) {
            compare_runs(&model, &circuit, PropertyId::Bad(index), rng);
        }
    }
    true
}

/// Wide words are within the limits, but take seconds.
fn is_quick_to_blast(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let slow = if text.contains("array") { 9 } else { 70 }..=1 << 20;
    let words: Vec<&str> = text.split_ascii_whitespace().collect();
    let mut widths = words.windows(2).filter(|pair| pair[0] == "bitvec");
    !widths.any(|pair| {
        pair[1]
            .parse()
            .is_ok_and(|width: u32| slow.contains(&width))
    })
}

/// A random run gets one verdict, at word level and bit-blasted, and after it has been translated.
fn compare_runs(model: &Model, circuit: &Circuit, property: PropertyId, rng: &mut Rng) {
    let vector = |_| (0..circuit.inputs).map(|_| Some(rng.bool())).collect();
    let trace = Trace {
        properties: vec![property],
        initial: vec![None; circuit.latches.len()],
        inputs: (0..3).map(vector).collect(),
    };
    let file = written(|out| vouch_evidence::words::write_trace(model, &trace, out));
    let options = Options::default();
    let on_words = certify_btor2(model, &Counterexample::parse(&file).unwrap(), &options).unwrap();
    for trace in [
        trace,
        vouch_evidence::words::read_trace(model, &file).unwrap(),
    ] {
        let on_bits = certify(circuit, &Evidence::Traces(vec![trace]), &options).unwrap();
        assert_eq!(
            on_bits.verdict, on_words.verdict,
            "{on_bits:?} {on_words:?}"
        );
    }
}
