//! Traces, readable invariants and witness mappings.

use fastrand::Rng;
use vouch_circuits::{Circuit, Latch, Lit, PropertyId};
use vouch_evidence::circuits::{Evidence, Invariant, Trace, Witness};

use crate::random::{ascii, binary, random_circuit, random_lit};

fn random_invariant(model: &Circuit, rng: &mut Rng) -> Invariant {
    let (latches, gates) = (rng.usize(..3), rng.usize(..4));
    let first_gate = model.var_count() + latches;
    let vars = first_gate + gates;
    Invariant {
        latches: (0..latches)
            .map(|_| Latch {
                next: random_lit(rng, vars),
                reset: random_lit(rng, model.var_count()),
            })
            .collect(),
        gates: (0..gates)
            .map(|gate| [(); 2].map(|()| random_lit(rng, first_gate + gate)))
            .collect(),
        clauses: (0..rng.usize(..9))
            .map(|_| {
                (0..rng.usize(1..5))
                    .map(|_| random_lit(rng, vars.min(8)))
                    .chain([Lit::positive(vars - 1)])
                    .collect()
            })
            .collect(),
    }
}

fn random_trace(model: &Circuit, rng: &mut Rng) -> Trace {
    let steps = rng.usize(1..4);
    let mut vector = |width| {
        (0..width)
            .map(|_| rng.bool().then(|| rng.bool()))
            .collect::<Vec<_>>()
    };
    Trace {
        properties: vec![PropertyId::Bad(12), PropertyId::Justice(0)],
        initial: vector(model.latches.len()),
        inputs: (0..steps).map(|_| vector(model.inputs)).collect(),
    }
}

#[test]
fn invariants_read_back_whatever_the_names() {
    for seed in 0..1000 {
        let rng = &mut Rng::with_seed(seed);
        let model = random_circuit(rng, true);
        let invariant = random_invariant(&model, rng);
        let mut text = Vec::new();
        invariant.write(&model, &mut text).unwrap();
        assert_eq!(
            Invariant::parse(&text, &model).unwrap(),
            invariant,
            "{}",
            text.escape_ascii()
        );

        let witness = Circuit::parse(&binary(&invariant.to_witness(&model))).unwrap();
        assert_eq!((witness.bads.len(), witness.symbols.len()), (1, 0));
        assert_eq!(
            witness.latches.len(),
            model.latches.len() + invariant.latches.len()
        );
    }
}

#[test]
fn a_hand_written_invariant_is_read_or_its_mistake_named() {
    let model =
        Circuit::parse(b"aag 9 1 2 0 1\n2\n4 2\n6 18\n18 2 4\ni0 go\nl0 twin\nl1 twin\n").unwrap();
    let parse = |body: &str| {
        Invariant::parse(
            format!("# mine\r\nvouch-invariant 1\r\n\r\n{body}").as_bytes(),
            &model,
        )
    };
    let invariant = parse("clause !%any|@19 # why\r\ngate %any = go | @l1 | 0").unwrap();
    assert_eq!(
        invariant.gates,
        [[3, 7], [10, 1]].map(|gate| gate.map(Lit::from_code))
    );
    assert_eq!(invariant.clauses, [[12, 9].map(Lit::from_code)]);
    for (body, message) in [
        ("clause stop", "no input or latch named \"stop\""),
        ("clause twin", "several signals are named"),
        ("clause go |", "expected a signal before the end"),
        ("clause go & go", "expected \"|\", found \"&\""),
        ("clause @l2", "no signal \"@l2\""),
        ("clause \"go", "not closed"),
        ("gate %g = %g & go", "\"%g\" is not defined"),
        ("gate g = go", "starts with %"),
        (
            "latch %l next go",
            "expected \"latch %NAME next A reset B\"",
        ),
        ("go | go", "expected \"clause"),
    ] {
        let error = parse(body).unwrap_err().to_string();
        assert!(
            error.starts_with("line 4: ") && error.contains(message),
            "{body}: {error}"
        );
    }
    assert!(
        Invariant::parse(b"vouch-invariant 2\n", &model)
            .unwrap_err()
            .cause
            .contains("version \"2\"")
    );
}

#[test]
fn traces_read_back_among_logs_and_other_blocks() {
    for seed in 0..500 {
        let rng = &mut Rng::with_seed(seed);
        let model = random_circuit(rng, true);
        let traces = vec![random_trace(&model, rng), random_trace(&model, rng)];
        let mut text = b"[INFO] solving\nSAT\n".to_vec();
        for trace in &traces {
            trace.write(&mut text).unwrap();
            text.extend(b"c a comment\n0\nb1\n.\n");
        }
        let text = String::from_utf8(text).unwrap();
        for saved in [text.replace('\n', "\r\n"), text] {
            assert_eq!(
                Evidence::parse(saved.as_bytes(), &model).unwrap(),
                Evidence::Traces(traces.clone())
            );
        }
    }
}

#[test]
fn a_broken_trace_is_an_error_and_a_verdict_is_no_trace() {
    let model = Circuit::parse(b"aag 2 1 1 0 0 1\n2\n4 2\n4\n").unwrap();
    let parse =
        |text: &str| Evidence::parse(text.as_bytes(), &model).map_err(|error| error.to_string());
    assert!(
        parse("1\nb0\n0\n1\n")
            .unwrap_err()
            .starts_with("line 5: the trace is cut short")
    );
    assert!(
        parse("1\nb0\n0\n?\n.\n")
            .unwrap_err()
            .starts_with("line 4: expected 0, 1 or x")
    );
    assert!(
        parse("1\n0\n1\n.\n")
            .unwrap_err()
            .starts_with("line 2: expected properties")
    );
    assert!(
        parse("vouch-invariant 1\r# all one line\rclause 0\r")
            .unwrap_err()
            .contains("carriage return")
    );
    assert!(parse("").unwrap_err().contains("an empty file"));
    for claim in ["0\nb0\n.\n", "2\n", "UNSAT\n", "RESULT: SAT\n"] {
        assert_eq!(parse(claim), Ok(Evidence::BareClaim));
    }
}

#[test]
fn a_comment_overrides_symbols_and_a_malformed_mapping_is_an_error() {
    let mapping = |tail: &str| {
        Witness::parse(format!("aag 9 1 1 0 0\n18\n4 4\n{tail}").as_bytes())
            .map(|witness| witness.mapping)
    };
    assert_eq!(mapping("l0 a=b\n"), Ok(None));
    assert_eq!(
        mapping("i0 = 6\nl0 name =3 < 18\n"),
        Ok(Some(vec![[18, 6], [4, 3]]))
    );
    assert_eq!(
        mapping("i0 = 6\nc\nMAPPING 1\n4 2\n"),
        Ok(Some(vec![[4, 2]]))
    );
    for malformed in [
        "l0 = x\n",
        "l0 = 99999999999\n",
        "c\nMAPPING\n",
        "c\nMAPPING 2\n4 2\n",
        "c\nMAPPING 1\n4\n",
    ] {
        assert!(mapping(malformed).is_err(), "{malformed}");
    }
}

/// The labels are those that ABC gives for this circuit.
#[test]
fn abc_names_an_inverted_latch_by_its_object() {
    let model = b"aag 5 1 4 0 0 2\n2\n4 4\n6 6 1\n8 8\n10 10 1\n7\n11\n";
    let model = Circuit::parse(model).unwrap();
    let clauses = |label: &str| {
        let file = format!(".i 1\n.ilb {label}\n1 1\n.e\n");
        let Ok(Evidence::AbcInvariant { readings, .. }) = Evidence::parse(file.as_bytes(), &model)
        else {
            panic!("{file}");
        };
        Some(readings.first()?.invariant.clauses.clone())
    };
    assert_eq!(clauses("n9_inv"), Some(vec![vec![model.latch_lit(1)]]));
    assert_eq!(clauses("n15_inv"), Some(vec![vec![model.latch_lit(3)]]));
    for not_inverted in ["n1_inv", "n12_inv", "n18_inv"] {
        assert_eq!(clauses(not_inverted), None);
    }
}

#[test]
fn damaged_evidence_is_read_or_refused_in_one_line() {
    let mut refused = 0;
    for seed in 0..20_000 {
        let rng = &mut Rng::with_seed(seed);
        let model = random_circuit(rng, false);
        let mut bytes = Vec::new();
        match seed % 7 {
            0 => random_invariant(&model, rng)
                .write(&model, &mut bytes)
                .unwrap(),
            1 => random_trace(&model, rng).write(&mut bytes).unwrap(),
            2 => bytes.extend((ascii(&model) + "c\nMAPPING 1\n2 2\n").bytes()),
            3 => bytes.extend(b".i 2\n.o 1\n.ilb lo0 a\n1- 1\n01 1\n.e\n"),
            4 => bytes.extend(b"000\n10\n00# DONE\n"),
            5 => bytes.extend(b"0001000# DONE\n"),
            _ => bytes.extend(b"lo0@0=0 pi0@0=1 l1_pi@0=1 two words@1=0 # DONE\n"),
        }
        let place = rng.usize(..bytes.len());
        match rng.u8(..3) {
            0 => bytes[place] = b"\n 019\"!@%#=\xff"[rng.usize(..12)],
            1 => bytes.truncate(place),
            _ => bytes.insert(place, bytes[rng.usize(..bytes.len())]),
        }
        if let Err(error) = Evidence::parse(&bytes, &model) {
            assert!(!error.to_string().contains(char::is_control));
            refused += 1;
        }
    }
    assert!(refused > 5000, "{refused}");
}
