//! The choices in the model of a feasible path.

use rustc_hash::FxHashMap;
use vouch_evidence::programs::Counterexample;
use vouch_programs::{LocationId, Operator, Sort, TermId, Value};

use super::steps::Suffix;
use crate::symbolic::{Event, Prover};

pub fn read(prover: &mut Prover, path: &Suffix) -> Counterexample {
    let mut choices = Counterexample::default();
    let statics = &prover.machine.program.statics;
    // By the model's number of an object with arbitrary bytes, its number in the run.
    let arbitrary = statics.iter().zip(1..).filter(|(object, _)| !object.zeroed);
    let mut objects: FxHashMap<u32, u32> = arbitrary.map(|(_, number)| (number, number)).collect();
    let mut allocated = statics.len() as u32;
    let mut havocs = FxHashMap::default();
    let mut evaluated = path.formulas.clone();
    for (guard, event) in &path.events {
        if !prover.holds(*guard) {
            continue;
        }
        match *event {
            Event::Input(term) => choices.inputs.push(prover.value(term)),
            Event::Uninitialised(variable, term) => {
                let (earlier, value) = (havocs.entry(variable).or_insert(0), prover.value(term));
                if value != Value::zero(value.sort()) {
                    choices.uninitialised.insert((variable, *earlier), value);
                }
                *earlier += 1;
            }
            Event::Allocation { pointer, zeroed } => {
                allocated += 1;
                let object = prover.algebra().object(pointer).filter(|_| !zeroed);
                objects.extend(object.map(|object| (object, allocated)));
            }
            Event::Branch(taken, ref ways) => {
                evaluated.extend(ways.iter().map(|&(_, condition)| condition));
                let leads_elsewhere =
                    |&(to, condition): &(LocationId, _)| to != taken && prover.holds(condition);
                if ways.iter().any(leads_elsewhere) {
                    choices.branches.push(taken);
                }
            }
        }
    }
    choices.memory = initial_bytes(prover, evaluated, &objects)
        .into_iter()
        .collect();
    choices
}

/// By object and offset, the bytes other than 0 that the terms read from these objects.
fn initial_bytes(
    prover: &mut Prover,
    terms: Vec<TermId>,
    objects: &FxHashMap<u32, u32>,
) -> FxHashMap<(u32, u64), u8> {
    let mut found = FxHashMap::default();
    for term in prover.algebra().terms.cone(terms) {
        let algebra = prover.algebra();
        if let (Some(Operator::Load(Sort::Bits(_))), &[pointer]) =
            (algebra.operator(term), algebra.terms.operands(term))
            && let Value::Pointer {
                width: pointer_bits,
                object,
                offset,
            } = prover.value(pointer)
            && let Value::Bits { width, bits } = prover.value(term)
            && let Some(&object) = objects.get(&object)
        {
            let bytes = (0..u64::from(width / 8)).zip(bits.to_le_bytes());
            for (at, byte) in bytes.filter(|&(_, byte)| byte != 0) {
                let offset = offset.wrapping_add(at) & u64::MAX >> (64 - pointer_bits);
                found.insert((object, offset), byte);
            }
        }
    }
    found
}
