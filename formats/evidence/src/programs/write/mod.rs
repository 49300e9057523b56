//! Writing evidence, in a size that is linear in its graph of terms.

mod deduction;
mod shapes;

use std::io::{self, Write};

use rustc_hash::FxHashMap;
use vouch_acsl::Contracts;
use vouch_programs::{
    LocationId, Node, Operator, Program, Sign, Sort, TermId, Terms, Value, VariableId,
};

use super::syntax::{FORMAT, OPERATORS, VERSION, is_plain_name};
use super::{Evidence, Invariants};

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
                for leap in &choices.leaps {
                    let head = location(program, leap.head);
                    writeln!(
                        out,
                        "leap {head} {} {} {}",
                        leap.arrival, leap.period, leap.laps
                    )?;
                    for (&variable, stride) in &leap.strides {
                        let name = &program.variable(variable).name;
                        writeln!(out, "  stride {name} {}", constant(program, stride)?)?;
                    }
                }
            }
            Evidence::Invariants(invariants) => write_invariants(program, invariants, &mut out)?,
            Evidence::Deduction(deduction) => {
                let outline = contracts.and_then(|it| it.expanded(&deduction.by_contract).ok());
                let outline =
                    outline.ok_or_else(|| io::Error::other("it is about other contracts"))?;
                deduction::write(&outline, deduction, &mut out)?;
            }
            Evidence::Shapes(shapes) => shapes::write(program, shapes, &mut out)?,
            Evidence::Unrolling(bounds) => {
                writeln!(out, "unrolling{}", hint(bounds.by_arithmetic))?;
                writeln!(out, "calls {}", bounds.calls)?;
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
        by_arithmetic,
    }: &Invariants,
    out: &mut impl Write,
) -> io::Result<()> {
    writeln!(out, "invariants{}", hint(*by_arithmetic))?;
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
        let plain = |text| Text { text, depth: 0 };
        let mut written = match terms.node(term) {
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
            node => plain(leaf(program, node)?),
        };
        let is_shared = uses[&term] > 1 && written.text.len() > LONGEST_REPEATED;
        if written.depth > DEEPEST || is_shared && written.depth > 0 {
            definitions += 1;
            writeln!(out, "define ${definitions} {}", written.text)?;
            written = plain(format!("${definitions}"));
        }
        texts.insert(term, written);
    }
    Ok(texts)
}

fn leaf(program: &Program, node: &Node) -> io::Result<String> {
    match *node {
        Node::Constant(ref value) => constant(program, value),
        Node::Variable(id, _) => Ok(variable(program, id)),
        Node::Old(id, _) => Ok(format!("(old {})", program.variable(id).name)),
        Node::Apply(..) => unreachable!("it is no leaf"),
    }
}

fn hint(by_arithmetic: bool) -> &'static str {
    if by_arithmetic { "\nby-arithmetic" } else { "" }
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
