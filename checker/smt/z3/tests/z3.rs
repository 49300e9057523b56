//! What holds for every user of the backend.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use signal_hook::consts::SIGINT;
use vouch_programs::{Operator, Sort, Terms, VariableId};
use vouch_runtime::Monitor;
use vouch_smt::Smt;
use vouch_smt::clauses::Literal;
use vouch_smt::text::{Commands, Divisors};

/// Enough that Z3 cannot show in years that they do not fit into one hole less.
const PIGEONS: i32 = 30;

fn pigeonhole_clauses() -> Vec<Vec<Literal>> {
    let sits = |pigeon, hole| pigeon * PIGEONS + hole;
    let mut clauses = Vec::new();
    for pigeon in 0..PIGEONS {
        clauses.push((1..PIGEONS).map(|hole| sits(pigeon, hole)).collect());
        for (other, hole) in (0..pigeon).flat_map(|it| (1..PIGEONS).map(move |hole| (it, hole))) {
            clauses.push(vec![-sits(pigeon, hole), -sits(other, hole)]);
        }
    }
    clauses
}

/// Hard queries in each form. Those with a limit are asked until the monitor is stopped.
fn hard_queries() -> [fn(Smt, &Monitor); 3] {
    const FACTORS: &str = "(declare-const x (_ BitVec 128)) (declare-const y (_ BitVec 128))
        (assert (and (bvult x #x0000000000000000ffffffffffffffff)
            (bvult y #x0000000000000000ffffffffffffffff)
            (= (bvmul x y) #x7fffffffffffffffffffffffffffffff)))";
    [
        |z3, monitor| {
            let mut solver = z3.clause_solver();
            (pigeonhole_clauses().iter()).for_each(|clause| solver.add_clause(clause));
            while solver.solve(&[]).is_none() && !monitor.is_stopped() {}
        },
        |z3, _| {
            let mut terms = Terms::default();
            let mut formula = |clause: &Vec<Literal>| {
                let mut any = terms.constant(vouch_programs::Value::Bool(false));
                for &literal in clause {
                    let mut term = terms.variable(VariableId(literal.unsigned_abs()), Sort::Bool);
                    if literal < 0 {
                        term = terms.apply(Operator::Not, &[term]);
                    }
                    any = terms.apply(Operator::Or, &[any, term]);
                }
                any
            };
            let formulas: Vec<_> = pigeonhole_clauses().iter().map(&mut formula).collect();
            z3.term_solver(0).check(&terms, &formulas, &[], u64::MAX);
        },
        |z3, _| {
            let commands = Commands {
                text: FACTORS,
                assertions: 1,
            };
            let _ = z3.find_model(commands, &[], Divisors::Any, 0);
        },
    ]
}

#[vouch_z3::test]
fn every_query_leaves_ctrl_c_to_the_caller_and_ends_when_told_to() {
    const SIGNALS: u32 = 25;
    let z3 = vouch_z3::backend().unwrap();
    let was_signalled = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register(SIGINT, was_signalled.clone()).unwrap();
    for (form, query) in hard_queries().into_iter().enumerate() {
        let monitor = Monitor::default();
        let is_received = |_: &u32| {
            thread::sleep(Duration::from_millis(20));
            signal_hook::low_level::raise(SIGINT).unwrap();
            was_signalled.swap(false, Relaxed)
        };
        thread::scope(|scope| {
            let search = scope.spawn(|| z3.in_new_context(&monitor, || query(z3, &monitor)));
            let lost = (0..SIGNALS).find(|signal| !is_received(signal));
            let was_running = !search.is_finished();
            monitor.stop();
            assert_eq!((lost, was_running), (None, true), "form {form}");
            assert_eq!(search.join().unwrap(), Ok(()));
        });
    }
}

#[vouch_z3::test]
fn clauses_have_scopes_models_and_cores() {
    let mut solver = vouch_z3::backend().unwrap().clause_solver();
    solver.add_clause(&[-1]);
    solver.push();
    solver.add_clause(&[1, 2, -3]);
    assert_eq!(solver.solve(&[3]), Some(true));
    assert!(solver.model_has(-1) && solver.model_has(2) && !solver.model_has(-3));
    assert_ne!(solver.model_has(9), solver.model_has(-9));
    for (assumptions, core) in [([4, -2, 3], [-2, 3]), ([4, -1, 1], [-1, 1])] {
        assert_eq!(solver.solve(&assumptions), Some(false));
        assert!(core.iter().all(|&it| solver.core_has(it)) && !solver.core_has(4));
    }
    solver.pop();
    assert_eq!(solver.solve(&[-2, 3]), Some(true));
}
