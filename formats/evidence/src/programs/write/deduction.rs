//! Writing a deduction.

use std::io::{self, Write};

use vouch_acsl::cut::Place;
use vouch_programs::{Node, Program, TermId, Terms};

use super::{head, leaf, location, sort_name};
use crate::programs::syntax::PHASES;
use crate::programs::{Binder, Deduction, Step};

pub fn write(outline: &Program, deduction: &Deduction, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "deduction")?;
    for name in &deduction.by_contract {
        writeln!(out, "by-contract {name}")?;
    }
    // A definition could come before the ghosts that it uses, so these terms are written in full.
    let text = |term| in_full(outline, &deduction.terms, term);
    let place = |(at, phase): Place| {
        let word = PHASES.iter().find(|it| it.1 == phase);
        location(outline, at) + &word.map_or(String::new(), |it| format!(" {}", it.0))
    };
    let ghost = |index: usize| format!("$k{index} {}", sort_name(deduction.ghosts[index]));
    let binder = |binder: &Binder| {
        let mut all = format!("{} {}", place(binder.place), binder.index);
        for &(variable, value) in &binder.around {
            all += &format!(" with {} {}", outline.variable(variable).name, text(value)?);
        }
        io::Result::Ok(all)
    };
    for (&head, ranges) in &deduction.changes {
        for &[pointer, length] in ranges {
            writeln!(
                out,
                "changes {} {} {}",
                location(outline, head),
                text(pointer)?,
                text(length)?
            )?;
        }
    }
    for &(index, at, term) in &deduction.values {
        writeln!(out, "value {} {} {}", ghost(index), place(at), text(term)?)?;
    }
    for &target in &deduction.by_arithmetic {
        writeln!(out, "by-arithmetic {}", place(target))?;
    }
    for (target, steps) in &deduction.proofs {
        writeln!(out, "for {}", place(*target))?;
        for step in steps {
            match step {
                Step::Instance(of, term) => {
                    write!(out, "  instance {} {}", binder(of)?, text(*term)?)?
                }
                Step::Witness(of, index) => {
                    write!(out, "  witness {} {}", ghost(*index), binder(of)?)?
                }
                Step::Count(of, [from, to], index) => write!(
                    out,
                    "  count {} {} {} {}",
                    ghost(*index),
                    binder(of)?,
                    text(*from)?,
                    text(*to)?
                )?,
                Step::Unfolding(of, term) => {
                    write!(out, "  unfold {} {}", binder(of)?, text(*term)?)?
                }
                Step::Difference {
                    sums,
                    points,
                    ghost: index,
                } => {
                    let sums = sums.iter().map(binder).collect::<io::Result<Vec<_>>>()?;
                    write!(
                        out,
                        "  difference {} {}",
                        ghost(*index),
                        sums.join(" minus ")
                    )?;
                    for &point in points {
                        write!(out, " point {}", text(point)?)?;
                    }
                }
            }
            writeln!(out)?;
        }
    }
    Ok(())
}

fn in_full(program: &Program, terms: &Terms, term: TermId) -> io::Result<String> {
    let Node::Apply(operator, operands) = terms.node(term) else {
        return leaf(program, terms.node(term));
    };
    let mut text = format!("({}", head(*operator));
    for &operand in operands {
        text += &format!(" {}", in_full(program, terms, operand)?);
    }
    Ok(text + ")")
}
