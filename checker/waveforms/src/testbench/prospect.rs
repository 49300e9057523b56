//! Whether a testbench can be expected to fail, and in which simulators.

use std::fmt;

use vouch_circuits::Section;
use vouch_systemverilog::{Boundary, Idiom, Property, Verb};

use super::commands::Simulator;

/// What to expect of a testbench.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Prospect {
    /// Those that know the design's formal idioms.
    pub simulators: Vec<Simulator>,
    /// None if the testbench should fail in each of them.
    pub doubt: Option<Doubt>,
}

/// Why a testbench may not show a failure.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Doubt {
    /// Neither simulator reads this rightly, which the design has at this `file:line`.
    Idiom(Idiom, String),
    /// Its commands do not give a simulator the design that was checked, for this reason.
    Reading(String),
    /// Reaching a cover is no failure.
    Cover,
    /// The counterexample never ends.
    Liveness,
    /// The failure rests on a value that no testbench can set, with this name in the circuit.
    OpenValue(String),
}

impl Prospect {
    pub(super) fn new(boundary: &Boundary, target: &Property, open: Option<String>) -> Prospect {
        let (mut simulators, mut unknown) = (vec![Simulator::Icarus, Simulator::Verilator], None);
        for (&idiom, sources) in &boundary.idioms {
            match idiom {
                // Icarus passes over these.
                Idiom::Concurrent | Idiom::Sequence if !sources.contains(&target.source) => {}
                Idiom::Sequence => {
                    simulators.retain(|&it| it != Simulator::Icarus);
                    if target.section == Section::Bad {
                        unknown = unknown.or(Some(Doubt::Idiom(idiom, target.source.clone())));
                    }
                }
                Idiom::Concurrent | Idiom::SampledValue | Idiom::Eventually => {
                    simulators.retain(|&it| it != Simulator::Icarus);
                }
                _ => {
                    simulators.retain(|_| idiom == Idiom::ElseAfterAssertion);
                    unknown = unknown.or(sources.first().map(|it| Doubt::Idiom(idiom, it.clone())));
                }
            }
        }
        let reading = boundary.caveat.clone().map(Doubt::Reading);
        let doubt = reading.or(unknown).or(match (target.verb, target.section) {
            (Verb::Cover, _) => Some(Doubt::Cover),
            (_, Section::Justice) => Some(Doubt::Liveness),
            _ => open.map(Doubt::OpenValue),
        });
        Prospect { simulators, doubt }
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Doubt::Idiom(Idiom::ElseAfterAssertion, source) => write!(
                f,
                "simulators give the `else` of the `if` at {source} to the assertion before it; \
                 put that assertion between `begin` and `end`"
            ),
            Doubt::Idiom(Idiom::Sequence, source) => write!(
                f,
                "Verilator refuses or misses failures of many properties beyond fixed delays, such as that at {source}"
            ),
            Doubt::Idiom(idiom, source) => {
                let (words, instead) = match idiom {
                    Idiom::InitState => ("$initstate", "a register that starts as 1"),
                    Idiom::GlobalClock => ("$global_clock", "a signal marked (* gclk *)"),
                    _ => ("$anyseq or $anyconst", "(* anyseq *) or (* anyconst *)"),
                };
                write!(
                    f,
                    "neither Icarus Verilog nor Verilator reads {words}, at {source}; use {instead}"
                )
            }
            Doubt::Reading(cause) => f.write_str(cause),
            Doubt::Cover => write!(f, "to a simulator, reaching a cover is no failure"),
            Doubt::Liveness => write!(f, "it fails only in a run that never ends"),
            Doubt::OpenValue(name) => write!(
                f,
                "it rests on {name}, which the design leaves open and a testbench cannot set"
            ),
        }
    }
}
