//! Writing evidence, in a size that is linear in its graph of terms.

use std::io::{self, Write};

use rustc_hash::FxHashMap;
use vouch_acsl::Contracts;
use vouch_acsl::cut::Place;
use vouch_programs::{
    LocationId, Node, Operator, Program, Sign, Sort, TermId, Terms, Value, VariableId,
};

use super::syntax::{FORMAT, OPERATORS, PHASES, VERSION, is_plain_name};
use super::{Binder, Deduction, Evidence, Invariants, Step};

/// A shared term of up to this many bytes reads better when it is repeated than when it is named.
const LONGEST_REPEATED: usize = 40;
/// A term that is nested deeper gets a name.
const DEEPEST: usize = 24;

impl Evidence {
    /// Writes version 1, which states no claim.
    pub fn write(&self, program: &Program, mut out: impl Write) -> io::Result<()> {
        writeln!(out, "{FORMAT} {VERSION}")?;
        self.write_body(program, None, out)
    }

    /// What follows the version and the claim.
    pub fn write_body(
        &self,
        program: &Program,
        contracts: Option<&Contracts>,
        mut out: impl Write,
    ) -> io::Result<()> {
        match self {
            Evidence::Counterexample(choices) => {
                writeln!(out, "counterexample")?;
                for value in &choices.inputs {
                    writeln!(out, "input {}", constant(program, value)?)?;
                }
                for (&(variable, earlier), value) in &choices.uninitialised {
                    let (name, value) =
                        (&program.variable(variable).name, constant(program, value)?);
                    writeln!(out, "uninitialised {name} {earlier} {value}")?;
                }
                for (&(object, offset), byte) in &choices.memory {
                    match static_name(program, object) {
                        Some(name) => writeln!(out, "byte {name} {offset} {byte}")?,
                        None => writeln!(out, "byte #{object} {offset} {byte}")?,
                    }
                }
                for &to in &choices.branches {
                    writeln!(out, "branch {}", location(program, to))?;
                }
            }
            Evidence::Invariants(invariants) => write_invariants(program, invariants, &mut out)?,
            Evidence::Deduction(deduction) => {
                let outline = contracts.and_then(|it| it.expanded(&deduction.by_contract).ok());
                let outline =
                    outline.ok_or_else(|| io::Error::other("it is about other contracts"))?;
                write_deduction(&outline, deduction, &mut out)?;
            }
            Evidence::Unrolling(bounds) => {
                writeln!(out, "unrolling\ncalls {}", bounds.calls)?;
                for (&head, iterations) in &bounds.iterations {
                    writeln!(out, "loop {} {iterations}", location(program, head))?;
                }
                for (&at, cases) in &bounds.cases {
                    writeln!(
                        out,
                        "cases {} {} {}",
                        location(program, at),
                        cases.first,
                        cases.count
                    )?;
                }
            }
        }
        Ok(())
    }
}

/// A term as it is written where it is used.
#[derive(Clone)]
struct Text {
    text: String,
    depth: usize,
}

fn write_invariants(
    program: &Program,
    Invariants {
        terms,
        facts,
        ghosts,
        instances,
    }: &Invariants,
    out: &mut impl Write,
) -> io::Result<()> {
    writeln!(out, "invariants")?;
    for (index, &sort) in ghosts.iter().enumerate() {
        writeln!(out, "forall $k{index} {}", sort_name(sort))?;
    }
    let values = || instances.values().flatten().map(|instance| instance.1);
    let roots = || facts.values().flatten().copied().chain(values());
    let texts = texts(program, terms, &Vec::from_iter(roots()), out)?;
    for (&at, conjuncts) in facts {
        writeln!(out, "at {}", location(program, at))?;
        for fact in conjuncts {
            writeln!(out, "  fact {}", texts[fact].text)?;
        }
        for (ghost, value) in instances.get(&at).into_iter().flatten() {
            writeln!(out, "  instance $k{ghost} {}", texts[value].text)?;
        }
    }
    Ok(())
}

fn write_deduction(
    outline: &Program,
    deduction: &Deduction,
    out: &mut impl Write,
) -> io::Result<()> {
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
        return Ok(texts(program, terms, &[term], &mut io::sink())?[&term]
            .text
            .clone());
    };
    let mut text = format!("({}", head(*operator));
    for &operand in operands {
        text += &format!(" {}", in_full(program, terms, operand)?);
    }
    Ok(text + ")")
}

/// The texts of the roots, after the definitions that they need have been written.
fn texts(
    program: &Program,
    terms: &Terms,
    roots: &[TermId],
    out: &mut impl Write,
) -> io::Result<FxHashMap<TermId, Text>> {
    let cone = terms.cone(roots.iter().copied());
    let mut uses: FxHashMap<TermId, usize> = FxHashMap::default();
    for term in roots
        .iter()
        .chain(cone.iter().flat_map(|&term| terms.operands(term)))
        .copied()
    {
        *uses.entry(term).or_default() += 1;
    }
    let mut texts: FxHashMap<TermId, Text> = FxHashMap::default();
    let mut definitions = 0;
    for &term in &cone {
        let leaf = |text| Text { text, depth: 0 };
        let mut written = match terms.node(term) {
            Node::Constant(value) => leaf(constant(program, value)?),
            &Node::Variable(id, _) => leaf(variable(program, id)),
            &Node::Old(id, _) => leaf(format!("(old {})", program.variable(id).name)),
            Node::Apply(operator, operands) => {
                let (mut text, mut depth) = (format!("({}", head(*operator)), 1);
                for (place, operand) in operands.iter().enumerate() {
                    let inner = match uses[operand] {
                        1 => texts.remove(operand).expect("operands come first"),
                        _ => texts[operand].clone(),
                    };
                    let is_chain = matches!(operator, Operator::And | Operator::Or)
                        && matches!(terms.node(*operand), Node::Apply(same, _) if same == operator);
                    if place == 0 && is_chain && inner.depth > 0 {
                        (text, depth) = (inner.text, inner.depth);
                        text.pop();
                        continue;
                    }
                    // The reader takes a number's width from the operand beside it.
                    let has_sibling = operands.len() == 2 && *operator != Operator::Concatenate;
                    let shown = match terms.as_constant(*operand) {
                        Some(Value::Bits { .. }) if has_sibling => inner.text.split(':').next(),
                        _ => None,
                    };
                    text.extend([" ", shown.unwrap_or(&inner.text)]);
                    depth = depth.max(inner.depth + 1);
                }
                text.push(')');
                Text { text, depth }
            }
        };
        let is_shared = uses[&term] > 1 && written.text.len() > LONGEST_REPEATED;
        if written.depth > DEEPEST || is_shared && written.depth > 0 {
            definitions += 1;
            writeln!(out, "define ${definitions} {}", written.text)?;
            written = leaf(format!("${definitions}"));
        }
        texts.insert(term, written);
    }
    Ok(texts)
}

fn sort_name(sort: Sort) -> String {
    match sort {
        Sort::Bits(width) => width.to_string(),
        Sort::Float(width) => format!("f{width}"),
        _ => "pointer".to_owned(),
    }
}

fn head(operator: Operator) -> String {
    let suffix = |sign| if sign == Sign::Signed { "" } else { "-u" };
    match operator {
        Operator::Extract { low, width } => format!("extract {low} {width}"),
        Operator::Extend(sign, width) => format!("extend{} {width}", suffix(sign)),
        Operator::Convert(sign, to) => format!("convert{} {}", suffix(sign), sort_name(to)),
        Operator::Load(sort) => format!("load {}", sort_name(sort)),
        Operator::HoldsPointer(cells) => format!("holds-pointer {cells}"),
        _ => {
            let entry = OPERATORS.iter().find(|entry| entry.1 == operator);
            entry.expect("the table has all others").0.to_owned()
        }
    }
}

fn constant(program: &Program, value: &Value) -> io::Result<String> {
    Ok(match *value {
        Value::Bool(truth) => truth.to_string(),
        Value::Integer(ref number) => number.to_string(),
        Value::Bits { width, bits } => match value.as_signed() {
            Some(signed) if width >= 32 => format!("{signed}:{width}"),
            _ => format!("{bits}:{width}"),
        },
        Value::Float { width, bits } => format!("{bits:#x}:f{width}"),
        Value::Pointer { object, offset, .. } => {
            let start = match static_name(program, object) {
                Some(name) => format!("(address {name})"),
                None if object == 0 => "null".to_owned(),
                None => return Err(io::Error::other("evidence cannot name an allocated object")),
            };
            match offset {
                0 => start,
                _ => format!("(advance {start} {offset})"),
            }
        }
    })
}

fn static_name(program: &Program, object: u32) -> Option<&str> {
    Some(&program.statics.get(object.checked_sub(1)? as usize)?.name)
}

fn variable(program: &Program, id: VariableId) -> String {
    if let Some(ghost) = id.index().checked_sub(program.variables.len()) {
        return format!("$k{ghost}");
    }
    match &program.variable(id).name {
        name if is_plain_name(name) => name.clone(),
        name => format!("(variable {name})"),
    }
}

fn location(program: &Program, id: LocationId) -> String {
    let name = program.location(id).name.clone();
    name.unwrap_or_else(|| format!("#{}", id.0))
}
