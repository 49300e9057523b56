//! The AIGER reader against the writer, against two other readers, and against damage.

use std::fmt::Write;

use fastrand::Rng;
use vouch_circuits::{Circuit, Lit, PropertyId};

use crate::random::{ascii, binary, random_circuit};

fn codes(lits: &[Lit]) -> Vec<u32> {
    lits.iter().map(|lit| lit.code()).collect()
}

#[test]
fn both_encodings_read_back_however_they_were_saved() {
    for seed in 0..500 {
        let mut circuit = random_circuit(&mut Rng::with_seed(seed), true);
        assert_eq!(Circuit::parse(&binary(&circuit)).unwrap(), circuit);
        let text = ascii(&circuit);
        for saved in [
            text.clone(),
            text.replace('\n', "\r\n"),
            text.trim_end().into(),
            format!("\u{feff}{text}"),
        ] {
            assert_eq!(
                Circuit::parse(saved.as_bytes()).unwrap(),
                circuit,
                "{saved}"
            );
        }
        circuit.comments.clear();
        let airy = ascii(&circuit).replace('\n', " \n\n");
        assert_eq!(Circuit::parse(airy.as_bytes()).unwrap(), circuit);
    }
}

#[test]
fn flussab_reads_the_same_circuit() {
    use flussab_aiger::{ascii as aag, binary as aig};
    for seed in 0..300 {
        let mut circuit = random_circuit(&mut Rng::with_seed(seed), false);
        circuit.symbols.clear();
        // flussab-aiger wants a spare variable for each property, so M is raised.
        let text = ascii(&circuit).replacen("aag ", "aag 10", 1);
        let ours = Circuit::parse(text.as_bytes()).unwrap();
        let theirs = aag::Parser::<u32>::from_read(text.as_bytes(), Default::default())
            .unwrap()
            .parse()
            .unwrap();
        let latches = ours.latches.iter().map(|latch| {
            (
                latch.next.code(),
                (latch.reset.var() == 0).then_some(latch.reset == Lit::TRUE),
            )
        });
        assert!(
            latches.clone().eq(theirs
                .latches
                .iter()
                .map(|latch| (latch.next_state, latch.initialization)))
        );
        assert_eq!(theirs.bad_state_properties, codes(&ours.bads));
        assert_eq!(theirs.invariant_constraints, codes(&ours.constraints));
        assert_eq!(theirs.fairness_constraints, codes(&ours.fairness));
        assert!(
            ours.justice
                .iter()
                .map(|lits| codes(lits))
                .eq(theirs.justice_properties)
        );

        // A binary file has no spare variable.
        (
            circuit.bads,
            circuit.constraints,
            circuit.justice,
            circuit.fairness,
        ) = Default::default();
        let bytes = binary(&circuit);
        let ours = Circuit::parse(&bytes).unwrap();
        let theirs = aig::Parser::<u32>::from_read(&bytes[..], Default::default())
            .unwrap()
            .parse()
            .unwrap();
        assert_eq!(
            (theirs.input_count, theirs.outputs),
            (ours.inputs, codes(&ours.outputs))
        );
        assert!(
            latches.eq(theirs
                .latches
                .iter()
                .map(|latch| (latch.next_state, latch.initialization)))
        );
        assert!(
            ours.gates
                .iter()
                .map(|gate| gate.map(Lit::code))
                .eq(theirs.and_gates.iter().map(|gate| gate.inputs))
        );
    }
}

/// An AIGER 1.0 file with gaps in its numbering and its gates in any order.
fn scrambled(circuit: &Circuit, rng: &mut Rng) -> String {
    let mut vars: Vec<u32> = (1..2 * circuit.var_count() as u32).collect();
    rng.shuffle(&mut vars);
    vars.insert(0, 0);
    let code = |lit: Lit| 2 * vars[lit.var()] + u32::from(lit.is_negated());
    let (latches, outputs, gates) = (&circuit.latches, &circuit.outputs, &circuit.gates);
    let mut lines = vec![format!(
        "aag {} {} {} {} {}",
        vars.len(),
        circuit.inputs,
        latches.len(),
        outputs.len(),
        gates.len()
    )];
    lines.extend((0..circuit.inputs).map(|index| code(circuit.input_lit(index)).to_string()));
    lines.extend(
        (0..).zip(latches).map(|(index, latch)| {
            format!("{} {}", code(circuit.latch_lit(index)), code(latch.next))
        }),
    );
    lines.extend(outputs.iter().map(|&lit| code(lit).to_string()));
    let first_gate = lines.len();
    lines.extend((0..).zip(gates).map(|(index, &[a, b])| {
        format!("{} {} {}", code(circuit.gate_lit(index)), code(a), code(b))
    }));
    rng.shuffle(&mut lines[first_gate..]);
    lines.join("\n") + "\n"
}

#[test]
fn the_aiger_crate_reads_the_same_scrambled_circuit() {
    use aiger::Aiger;
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let text = scrambled(&random_circuit(rng, false), rng);
        let ours = Circuit::parse(text.as_bytes()).unwrap();
        let lookup = ours.file_code_lookup();
        let lit = |theirs: aiger::Literal| lookup(theirs.0 as u32).unwrap();
        let (mut inputs, mut latches, mut outputs, mut gates) = (0, 0, Vec::new(), 0);
        for record in aiger::Reader::from_reader(text.as_bytes())
            .unwrap()
            .records()
        {
            match record.unwrap() {
                Aiger::Input(input) => {
                    assert_eq!(ours.file_code(ours.input_lit(inputs)) as usize, input.0);
                    inputs += 1;
                }
                Aiger::Latch { output, input } => {
                    assert_eq!(
                        (lit(output), lit(input)),
                        (ours.latch_lit(latches), ours.latches[latches].next)
                    );
                    latches += 1;
                }
                Aiger::Output(output) => outputs.push(lit(output)),
                Aiger::AndGate { output, inputs } => {
                    assert_eq!(
                        ours.gates[lit(output).var() - ours.gate_lit(0).var()],
                        inputs.map(lit)
                    );
                    assert!(
                        inputs
                            .iter()
                            .all(|&input| lit(input).var() < lit(output).var())
                    );
                    gates += 1;
                }
                Aiger::Symbol { .. } => unreachable!(),
            }
        }
        assert_eq!(
            (inputs, latches, &outputs, gates),
            (
                ours.inputs,
                ours.latches.len(),
                &ours.outputs,
                ours.gates.len()
            )
        );
    }
}

#[test]
fn a_damaged_file_is_refused_or_gives_a_well_formed_circuit() {
    let mut refused = 0;
    for seed in 0..10_000 {
        let rng = &mut Rng::with_seed(seed);
        let circuit = random_circuit(rng, true);
        let mut bytes = match seed % 3 {
            0 => binary(&circuit),
            1 => ascii(&circuit).into_bytes(),
            _ => scrambled(&circuit, rng).into_bytes(),
        };
        let place = rng.usize(..bytes.len());
        match rng.u8(..4) {
            0 => bytes.truncate(place),
            1 => bytes[place] = rng.u8(..),
            2 => bytes[place] = rng.u8(b'0'..=b'9'),
            _ => bytes.insert(place, b"\n 9c"[rng.usize(..4)]),
        }
        match Circuit::parse(&bytes) {
            // The binary reader checks every literal's range and the order of the gates.
            Ok(read) => assert_eq!(
                Circuit::parse(&binary(&read)).unwrap().var_count(),
                read.var_count()
            ),
            Err(_) => refused += 1,
        }
    }
    assert!((3000..9500).contains(&refused), "{refused}");
}

#[test]
fn a_deep_chain_listed_backwards_is_sorted() {
    const DEPTH: usize = 1_000_000;
    let mut text = format!("aag {} 1 0 1 {DEPTH}\n2\n{}\n", DEPTH + 1, 2 * DEPTH + 2);
    for var in (2..DEPTH + 2).rev() {
        writeln!(text, "{} {} 2", 2 * var, 2 * var - 2).unwrap();
    }
    let circuit = Circuit::parse(text.as_bytes()).unwrap();
    assert_eq!(circuit.outputs, [circuit.gate_lit(DEPTH - 1)]);
}

#[test]
fn errors_point_at_the_line() {
    for (text, message) in [
        (
            "aag 3 1 1 0 0 1\n2\n\n4 6\n4\n",
            "line 4: literal 6 is used but never defined",
        ),
        (
            "aag 3 1 0 0 0 0 0 1 1\n2\n1\n2\n7\n",
            "line 5: literal 7 is used but never defined",
        ),
        (
            "aag 3 1 0 1 1\n2\n4\n4 2 6\n",
            "line 4: literal 6 is used but never defined",
        ),
        (
            "aag 1 0 1 0 0\n2 2 3\n",
            "line 2: reset functions of latch 2 form a cycle",
        ),
        (
            "aag 1 1 0 0 0\n2\ni1 a\n",
            "line 3: symbol \"i1\" is out of range",
        ),
        (
            "aag 0 0 0 2000000000 0\n",
            "line 2: header promises 2000000000 outputs, file has 0",
        ),
        ("aig 0 0 0 0 0\r\n", "line 1: binary AIGER with CRLF"),
        (
            "\x1b[2J",
            "line 1: expected an \"aag\" or \"aig\" header, found \"\\u{1b}[2J\"",
        ),
    ] {
        let error = Circuit::parse(text.as_bytes()).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn properties_are_found_by_position_or_name_and_projected() {
    let model = Circuit::parse(
        b"aag 1 1 0 1 0 3 0 1 1\n2\n0\n2\n3\n1\n1\n2\n3\nb0 twin\nb1 low\nb2 twin\nj0 live\n",
    )
    .unwrap();
    assert_eq!(model.find_property("b2"), Ok(PropertyId::Bad(2)));
    assert_eq!(model.find_property("live"), Ok(PropertyId::Justice(0)));
    assert!(
        model
            .find_property("twin")
            .unwrap_err()
            .cause
            .contains("both b0 and b2")
    );
    assert!(
        model
            .find_property("b3")
            .unwrap_err()
            .cause
            .contains("no property")
    );
    assert_eq!(
        ascii(&model.project(model.find_property("low").unwrap())),
        "aag 1 1 0 0 0 1\n2\n3\nb0 low\n"
    );
    assert_eq!(
        ascii(&model.project(PropertyId::Justice(0))),
        "aag 1 1 0 0 0 0 0 1 1\n2\n1\n2\n3\nj0 live\n"
    );
}
