//! Z3's parameters, of one solver and of the whole process.

use std::sync::{PoisonError, RwLock};

use z3::{Params, Solver};

/// The parameters for printing belong to the process. Whoever changes them holds this for writing.
static PRINTING: RwLock<()> = RwLock::new(());

/// Every solver that searches goes through here, since Z3 would otherwise take SIGINT for itself
/// during each query, and the caller would never hear of it.
pub fn configured(solver: Solver, seed: u64, set: impl FnOnce(&mut Params)) -> Solver {
    let mut params = Params::new();
    params.set_bool("ctrl_c", false);
    params.set_u32("random_seed", (seed ^ (seed >> 32)) as u32);
    set(&mut params);
    solver.set_params(&params);
    solver
}

/// While `print` runs, Z3 names the shared parts of a term, which keeps its text short.
pub fn printing_shared<T>(print: impl FnOnce() -> T) -> T {
    let _unchanged = PRINTING.read().unwrap_or_else(PoisonError::into_inner);
    print()
}

/// While `print` runs, Z3 prints each term whole, without indentation or abbreviations.
pub fn printing_whole<T>(print: impl FnOnce() -> T) -> T {
    let _alone = PRINTING.write().unwrap_or_else(PoisonError::into_inner);
    let most = u32::MAX.to_string();
    let wanted = [
        ("pp.single_line", "true"),
        ("pp.max_depth", &most),
        ("pp.min_alias_size", &most),
    ];
    let usual = wanted.map(|(name, value)| {
        let usual = z3::get_global_param(name).expect("Z3 has this parameter");
        z3::set_global_param(name, value);
        (name, usual)
    });
    let text = print();
    for (name, value) in usual {
        z3::set_global_param(name, &value);
    }
    text
}
