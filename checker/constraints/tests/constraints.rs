//! DIMACS against brute force, and the checks of models against wrong models.

use vouch_constraints::{Answer, Model, Problem};
use vouch_runtime::{Monitor, Reason};

fn holds(clauses: &[Vec<i32>], is_true: impl Fn(i32) -> bool) -> bool {
    (clauses.iter()).all(|clause| clause.iter().any(|&literal| is_true(literal)))
}

/// With comments, line ends and header counts as they come.
fn saved(clauses: &[Vec<i32>], random: &mut fastrand::Rng) -> String {
    let mut text = format!("c 1 0\np cnf {} {}\n", random.u64(..), random.u8(..));
    for literal in clauses.iter().flat_map(|clause| clause.iter().chain(&[0])) {
        let gaps = [" ", "\t", "\n", " \r\n", "\n\n", "\nc -1 0\n"];
        text += &format!("{literal}{}", random.choice(gaps).unwrap());
    }
    text + random.choice(["", "\n%\n0\n"]).unwrap()
}

#[test]
fn dimacs_agrees_with_brute_force() {
    const VARIABLES: [i32; 7] = [1, 2, 3, 5, 64, 1_000_000, i32::MAX];
    let mut random = fastrand::Rng::with_seed(vouch_test_kit::seed());
    let (mut satisfiable, cases) = (0, vouch_test_kit::cases(600));
    for seed in 0..cases {
        let mut clauses = vec![Vec::new(); random.usize(..24)];
        for clause in &mut clauses {
            for _ in 0..random.usize(1..=4) - usize::from(random.u8(..30) == 0) {
                clause.push(random.choice(VARIABLES).unwrap() * random.choice([1, -1]).unwrap());
            }
        }
        let text = saved(&clauses, &mut random);
        let problem = Problem::parse(text.as_bytes()).unwrap();
        let Problem::Dimacs(cnf) = &problem else {
            panic!("taken for SMT-LIB: {text}");
        };
        let mut has_model = false;
        for bits in 0..1 << VARIABLES.len() {
            let signed = |(variable, bit)| variable * (1 - 2 * (bits >> bit & 1));
            let model: Vec<i32> = VARIABLES.into_iter().zip(0..).map(signed).collect();
            let is_model = holds(&clauses, |literal| model.contains(&literal));
            let is_confirmed = matches!(cnf.confirm(model), Answer::Satisfiable(_));
            assert_eq!(is_confirmed, is_model, "{text}");
            has_model |= is_model;
        }
        match problem.solve(None, seed % 3, &Monitor::default()).unwrap() {
            Answer::Satisfiable(Model::Literals(model)) => {
                assert!(has_model && holds(&clauses, |literal| model.contains(&literal)));
                satisfiable += 1;
            }
            answer => assert!(answer == Answer::Unsatisfiable && !has_model, "{text}"),
        }
    }
    assert!((cases / 4..cases * 3 / 4).contains(&satisfiable));
}

#[test]
fn wrong_literals_are_caught() {
    let Ok(Problem::Dimacs(cnf)) = Problem::parse(b"p cnf 2 2\n1 2 0\n-1 -2 0\n") else {
        panic!("not read as DIMACS");
    };
    for (model, fault) in [
        (vec![1, 2], "clause 2 is false"),
        (vec![1], "clause 2 is false"),
        (vec![1, -1, 2], "variable 1 has both values"),
    ] {
        assert_eq!(cnf.confirm(model), Answer::WrongModel(fault.to_owned()));
    }
}

#[vouch_z3::test]
fn each_theory_has_its_model_confirmed_and_a_wrong_one_caught() {
    let (z3, monitor) = (vouch_z3::backend().unwrap(), &Monitor::default());
    let list = "(declare-datatype L ((nil) (cons (head Int) (tail L))))";
    let recursive = "(define-fun-rec f ((n Int)) Int (ite (<= n 0) 1 (* n (f (- n 1)))))";
    #[rustfmt::skip]
    let cases = [
        ("(declare-const x Int)", "(< x (- 3))", "0"),
        ("(set-logic QF_LRA)(declare-const x Real)(define-fun one () Real 1)", "(= (* 3 x) one)",
            "0.333"),
        ("(declare-const x Real)", "(= (* x x) 2.0)", "1.4142135623730951"),
        ("(set-logic QF_BV)(declare-const x (_ BitVec 8))", "(= (bvmul x #x03) #x01)", "#x55"),
        ("(declare-const x Float32)", "(fp.gt x ((_ to_fp 8 24) RNE 1.5))", "(_ NaN 8 24)"),
        ("(declare-const x String)", r#"(= (str.++ x ")") "a"" ;|)")"#, r#""a""#),
        ("(declare-const |a (b;| Bool)", "(! |a (b;| :named n)", "false"),
        ("(set-logic QF_ALIA)(declare-const x (Array Int Int))", "(< (select x 1) (select x 2))",
            "((as const (Array Int Int)) 0)"),
        ("(declare-fun f (Int Bool) Int)", "(distinct (f 0 true) (f 1 true) (f 1 false))", "0"),
        ("(declare-fun f (Int) Int)", "(forall ((n Int)) (> (f n) 0))", "0"),
        ("(set-logic QF_UF)(declare-sort S 0)(declare-const a S)(declare-fun f (S) S)",
            "(distinct a (f a) (f (f a)))", "S!val!0"),
        (&format!("{list}(declare-const x L)"), "(and ((_ is cons) x) (= (head x) 4))", "nil"),
        (&format!("{recursive}(declare-const x Int)"), "(= (f 4) x)", "25"),
        ("(declare-const x Int)(declare-const y Int)", "(and (= (div x y) 5) (< x 9))", "100"),
    ];
    for (declarations, assertion, wrong) in cases {
        let text = format!("{declarations}\n(assert true)\n(assert {assertion})");
        let problem = Problem::parse(text.as_bytes()).unwrap();
        let (script, mut model) = match (&problem, problem.solve(Some(z3), 0, monitor)) {
            (Problem::Smtlib(script), Ok(Answer::Satisfiable(Model::Interpretation(model)))) => {
                (script, model)
            }
            (_, answer) => panic!("{text}: {answer:?}"),
        };
        model.definitions.last_mut().unwrap().value = wrong.to_owned();
        let caught = Answer::WrongModel("the assertion on line 3 is false".to_owned());
        assert_eq!(script.confirm(model.clone(), z3, monitor), caught, "{text}");
        model.definitions.pop();
        assert!(matches!(
            script.confirm(model, z3, monitor),
            Answer::WrongModel(_)
        ));
    }
}

/// No solver finds in years that 30 pigeons do not fit into 29 holes.
fn pigeonhole() -> Vec<Vec<i32>> {
    let sits = |pigeon, hole| 30 * pigeon + hole;
    let mut clauses: Vec<Vec<i32>> = Vec::new();
    for pigeon in 0..30 {
        clauses.push((1..30).map(|hole| sits(pigeon, hole)).collect());
        for other in 0..pigeon {
            clauses.extend((1..30).map(|hole| vec![-sits(pigeon, hole), -sits(other, hole)]));
        }
    }
    clauses
}

#[test]
fn a_hard_dimacs_file_ends_with_the_monitor() {
    let text = saved(&pigeonhole(), &mut fastrand::Rng::with_seed(0));
    let monitor = Monitor::default().part(Some(50_000_000));
    let answer = Problem::parse(text.as_bytes())
        .unwrap()
        .solve(None, 0, &monitor);
    assert_eq!(answer.unwrap(), Answer::Unknown(Reason::Stopped));
}

#[vouch_z3::test]
fn a_hard_smtlib_file_ends_with_the_monitor() {
    let text = "(declare-const x Int) (declare-const y Int) (declare-const z Int)
        (assert (= (+ (* x x x) (* y y y) (* z z z)) 33))";
    let (problem, monitor) = (Problem::parse(text.as_bytes()).unwrap(), Monitor::default());
    let answer = std::thread::scope(|scope| {
        let search = scope.spawn(|| problem.solve(vouch_z3::backend(), 0, &monitor));
        std::thread::sleep(std::time::Duration::from_millis(100));
        monitor.stop();
        search.join().unwrap()
    });
    assert_eq!(answer.unwrap(), Answer::Unknown(Reason::Stopped));
}
