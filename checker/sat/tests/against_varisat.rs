//! Random sessions of lemmas and queries, every answer checked with varisat.

use fastrand::Rng;
use varisat::ExtendFormula;
use vouch_sat::{Level, Lit, Netlist, Outcome, Query, Solver};

const LEVELS: [Level; 6] = [
    Level(0),
    Level(1),
    Level(2),
    Level(3),
    Level(4),
    Level::INFINITE,
];

/// Literals over distinct variables of `1..vars`.
fn random_lits(rng: &mut Rng, vars: usize, count: usize) -> Vec<Lit> {
    let mut chosen = rng.choose_multiple(1..vars, count);
    rng.shuffle(&mut chosen);
    let lits = chosen.into_iter().map(Lit::positive);
    lits.map(|lit| lit ^ rng.bool()).collect()
}

fn random_netlist(rng: &mut Rng, leaves: usize, gates: usize) -> Netlist {
    let mut netlist = Netlist::new(leaves);
    for _ in 0..gates {
        let lits = random_lits(rng, netlist.var_count(), 3);
        let (a, b, c) = (lits[0], lits[1], lits[2]);
        match rng.u8(..4) {
            0 => netlist.add_and(&[a, b]),
            1 => netlist.add_and(&lits),
            2 => netlist.add_gate([[a, !b], [!a, b]], [[a, b], [!a, !b]]),
            _ => netlist.add_gate([[a, b], [!a, c]], [[a, !b], [!a, !c]]),
        };
    }
    netlist
}

/// The same netlist and lemmas in varisat. Each level has an activation literal, as has each
/// query's clause.
struct Reference {
    solver: varisat::Solver<'static>,
    levels: [(Level, varisat::Lit); LEVELS.len()],
}

fn convert(lits: &[Lit]) -> Vec<varisat::Lit> {
    let convert = |lit: &Lit| varisat::Lit::from_code(lit.index());
    lits.iter().map(convert).collect()
}

impl Reference {
    fn new(netlist: &Netlist) -> Reference {
        let mut solver = varisat::Solver::new();
        for (cube, gate) in netlist.implications() {
            let clause: Vec<Lit> = cube.iter().map(|&lit| !lit).chain([gate]).collect();
            solver.add_clause(&convert(&clause));
        }
        let levels = LEVELS.map(|level| (level, solver.new_lit()));
        Reference { solver, levels }
    }

    fn add_clause(&mut self, clause: &[Lit], activation: varisat::Lit) {
        self.solver
            .add_clause(&[convert(clause), vec![!activation]].concat());
    }

    fn add_lemma(&mut self, lemma: &[Lit], level: Level) {
        let entry = self.levels.iter().find(|entry| entry.0 == level).unwrap();
        self.add_clause(lemma, entry.1);
    }

    fn is_satisfiable(&mut self, frame: Level, units: &[Lit], clause: &[Lit]) -> bool {
        let temporary = self.solver.new_lit();
        if !clause.is_empty() {
            self.add_clause(clause, temporary);
        }
        let levels = self
            .levels
            .map(|(level, activation)| activation ^ (level < frame));
        self.solver
            .assume(&[&[temporary][..], &levels, &convert(units)].concat());
        let answer = self.solver.solve().unwrap();
        self.solver.add_clause(&[!temporary]);
        answer
    }
}

/// Returns how many answers were satisfiable and unsatisfiable.
fn run_session(seed: u64, leaves: usize, steps: usize, width: (usize, usize)) -> [usize; 2] {
    let rng = &mut Rng::with_seed(seed);
    let netlist = &random_netlist(rng, leaves, 3 * leaves);
    let vars = netlist.var_count();
    let defaults = random_lits(rng, leaves + 1, leaves * 3 / 4);
    let mut solver = Solver::new(netlist, &defaults);
    let mut reference = Reference::new(netlist);
    let mut lemmas: Vec<(Vec<Lit>, Level)> = Vec::new();
    let mut answers = [0; 2];
    for _ in 0..steps {
        let level = LEVELS[rng.u32(..6) as usize];
        let over = if rng.u8(..10) == 0 { vars } else { leaves + 1 };
        let length = rng.usize(width.0..=width.1);
        let lits = random_lits(rng, over, length);
        match rng.u8(..8) {
            0..4 => {
                solver.add_lemma(lemmas.len(), lits.iter().copied(), level);
                reference.add_lemma(&lits, level);
                lemmas.push((lits, level));
            }
            4 if !lemmas.is_empty() => {
                let id = rng.usize(..lemmas.len());
                let (lemma, old) = &mut lemmas[id];
                *old = level.max(*old);
                solver.add_lemma(id, lemma.iter().copied(), *old);
                reference.add_lemma(lemma, *old);
            }
            _ => {
                let count = rng.usize(..leaves / 4 + 2);
                let assumptions = random_lits(rng, vars, count);
                let mut query = Query::new(level, &assumptions);
                query.clause = if rng.bool() { &lits } else { &[] };
                match solver.solve(query, &mut |_| true) {
                    Outcome::Satisfiable => {
                        answers[0] += 1;
                        let mut units = assumptions.clone();
                        let leaf_lits = (1..=leaves).map(Lit::positive).flat_map(|l| [l, !l]);
                        units.extend(leaf_lits.filter(|&lit| {
                            solver.is_true(lit) || !solver.is_true(!lit) && defaults.contains(&lit)
                        }));
                        let extends = reference.is_satisfiable(level, &units, query.clause);
                        assert!(extends, "seed {seed}: not a model");
                    }
                    Outcome::Unsatisfiable(holds) => {
                        answers[1] += 1;
                        let mut core = assumptions.clone();
                        core.retain(|&lit| solver.is_in_core(lit));
                        let refuted = !reference.is_satisfiable(holds, &core, query.clause);
                        assert!(holds >= level && refuted, "seed {seed}: not a core");
                    }
                    Outcome::Unknown => panic!("seed {seed}: no limit was set"),
                }
            }
        }
    }
    answers
}

fn assert_sessions_agree(seeds: u64, leaves: usize, steps: usize, width: (usize, usize)) {
    let answers = (0..seeds).map(|seed| run_session(seed, leaves, steps, width));
    let [satisfiable, refuted] =
        answers.fold([0; 2], |sum, one| [sum[0] + one[0], sum[1] + one[1]]);
    assert!(satisfiable > refuted / 10 && refuted > satisfiable / 10);
}

#[test]
fn small_sessions_with_units_and_empty_frames() {
    assert_sessions_agree(1500, 7, 50, (1, 4));
}

/// Here learnt clauses rest on the facts of several frames, which must lower their level.
#[test]
fn medium_sessions_with_conflicts_among_facts() {
    assert_sessions_agree(400, 20, 150, (1, 5));
}

/// These sizes give some 300 restarts, 90 reductions of the learnt clauses and 30 compactions.
#[test]
fn long_sessions_with_restarts_and_compaction() {
    assert_sessions_agree(4, 90, 2000, (3, 4));
}

#[test]
fn a_limit_gives_unknown_and_leaves_the_solver_usable() {
    let (pigeons, holes) = (8, 7);
    let netlist = Netlist::new(pigeons * holes);
    let sits = |pigeon: usize, hole: usize| Lit::positive(1 + pigeon * holes + hole);
    let mut solver = Solver::new(&netlist, &[]);
    let mut ids = 0..;
    let mut add = |clause: Vec<Lit>| solver.add_lemma(ids.next().unwrap(), clause, Level(3));
    for pigeon in 0..pigeons {
        add((0..holes).map(|hole| sits(pigeon, hole)).collect());
        for (other, hole) in (0..pigeon).flat_map(|other| (0..holes).map(move |h| (other, h))) {
            add(vec![!sits(pigeon, hole), !sits(other, hole)]);
        }
    }
    let query = Query::new(Level(1), &[]);
    let limited = Query {
        conflict_limit: 10,
        ..query
    };
    assert_eq!(solver.solve(limited, &mut |_| true), Outcome::Unknown);
    assert_eq!(solver.solve(query, &mut |_| false), Outcome::Unknown);
    let refuted = Outcome::Unsatisfiable(Level(3));
    assert_eq!(solver.solve(query, &mut |_| true), refuted);
    let above = Query::new(Level(4), &[]);
    assert_eq!(solver.solve(above, &mut |_| true), Outcome::Satisfiable);
}
