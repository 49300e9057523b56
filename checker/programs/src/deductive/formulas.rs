//! What a clause says of a state, with Z3's own quantifiers and integers.

use num_bigint::BigInt;
use vouch_acsl::{Binary, Cell, Formula, Node, Time};

use super::memory::{contents, in_cells, index};
use super::paths::Activation;
use super::state::{Memory, Pointer, State, Value};
use super::terms::mask_bits;
use super::words::{Int, Word, divide, numeral, wrap};
use super::{Deduction, Modelled};

pub struct Translator<'t, 'c> {
    pub deduction: &'t mut Deduction<'c>,
    pub arguments: &'t [Value],
    pub now: &'t Memory,
    pub entry: Option<&'t Memory>,
    /// The bound variables in scope. Each is named by its place here, so that equal parts of
    /// different clauses have equal texts.
    pub bound: Vec<usize>,
    /// The recursive function whose body this is, with its name.
    pub within: Option<(usize, String)>,
}

/// A cell of an array.
pub struct Place {
    pub array: String,
    pub start: String,
    pub distance: String,
}

impl Deduction<'_> {
    pub(super) fn translate(
        &mut self,
        formula: &Formula,
        arguments: &[Value],
        state: &State,
        activation: Activation,
    ) -> Modelled<String> {
        self.steps += formula.size();
        let mut translator = Translator {
            deduction: self,
            arguments,
            now: &state.memory,
            entry: activation.entry,
            bound: Vec::new(),
            within: None,
        };
        let text = translator.text(formula)?;
        Ok(self.script.define("Bool", text))
    }
}

/// What a cell's signed value is in a C type.
pub fn read(cell: Cell, stored: String) -> String {
    let limits = Cell {
        signed: true,
        ..cell
    }
    .limits();
    Word::from(Int::new(stored, limits)).read(cell).text
}

impl<'t> Translator<'t, '_> {
    pub fn name(&self, variable: usize) -> String {
        let place = self.bound.iter().rposition(|&it| it == variable);
        format!("k{}", place.expect("the variable is bound"))
    }

    /// The text of a formula in which one more variable is bound, and that variable's name.
    pub fn binding(&mut self, variable: usize, formula: &Formula) -> Modelled<(String, String)> {
        self.bound.push(variable);
        let (name, text) = (self.name(variable), self.text(formula)?);
        self.bound.pop();
        Ok((name, text))
    }

    pub fn text(&mut self, formula: &Formula) -> Modelled<String> {
        Ok(match formula.node() {
            Node::Number(value) => numeral(value),
            Node::Truth(value) => value.to_string(),
            Node::Integer(argument, cell) => match &self.arguments[*argument] {
                Value::Word(word) => word.read(*cell).text,
                _ => unreachable!("the argument is a number"),
            },
            Node::Bound(variable) => self.name(*variable),
            Node::Not(inner) => format!("(not {})", self.text(inner)?),
            Node::Binary(operator, a, b) => self.binary(*operator, a, b)?,
            Node::IfThenElse([condition, a, b]) => {
                format!(
                    "(ite {} {} {})",
                    self.text(condition)?,
                    self.text(a)?,
                    self.text(b)?
                )
            }
            Node::Wrap(number, cell) => wrap(&self.text(number)?, *cell),
            Node::Load(address, cell, time) => {
                let place = self.place(address, *cell, *time)?;
                let index = index(&place.start, &place.distance);
                read(*cell, format!("(select {} {index})", place.array))
            }
            Node::Valid {
                start,
                count,
                bytes,
                writes,
            } => self.valid(start, count, *bytes, *writes)?,
            Node::ForAll(quantifier) => {
                let (name, body) = self.binding(quantifier.variable, &quantifier.guarded())?;
                format!("(forall (({name} Int)) {body})")
            }
            Node::Sum(variable, parts) => self.sum(*variable, parts)?,
            Node::Call(function, arguments, time) => self.call(*function, arguments, *time)?,
            Node::Pointer(_) | Node::Advance(..) | Node::LoadPointer(..) => {
                unreachable!("a pointer is not a term")
            }
        })
    }

    fn binary(&mut self, operator: Binary, a: &Formula, b: &Formula) -> Modelled<String> {
        let symbol = match operator {
            Binary::Add => "+",
            Binary::Subtract => "-",
            Binary::Multiply => "*",
            Binary::Less => "<",
            Binary::LessOrEqual => "<=",
            Binary::Equal | Binary::Iff => "=",
            Binary::And => "and",
            Binary::Divide | Binary::Remainder => {
                let is_remainder = operator == Binary::Remainder;
                let (dividend, divisor) = (self.text(a)?, self.text(b)?);
                return Ok(match b.node() {
                    Node::Number(number) if *number != BigInt::ZERO => {
                        divide(&dividend, &divisor, is_remainder)
                    }
                    _ => {
                        let (result, kind) =
                            (divide("a", "b", is_remainder), u8::from(is_remainder));
                        format!(
                            "(let ((a {dividend}) (b {divisor})) (ite (= b 0) (undefined {kind} a) {result}))"
                        )
                    }
                });
            }
            Binary::BitAnd | Binary::BitOr | Binary::BitXor => {
                return match (operator, b.node()) {
                    (Binary::BitAnd, Node::Number(mask)) if mask_bits(mask).is_some() => {
                        Ok(format!("(mod {} {})", self.text(a)?, mask + 1))
                    }
                    _ => Err("this operation on bits"),
                };
            }
            Binary::SameObject => return Ok(self.pointer(a)?.0.same_object(self.pointer(b)?.0)),
            Binary::Distance => {
                let [a, b] =
                    [self.pointer(a)?, self.pointer(b)?].map(|it| it.0.offset.unit_at(0).text);
                return Ok(format!("(- {a} {b})"));
            }
        };
        Ok(format!("({symbol} {} {})", self.text(a)?, self.text(b)?))
    }

    /// With whether it may be written through.
    fn pointer(&self, root: &Formula) -> Modelled<(&'t Pointer, &'t str)> {
        match *root.node() {
            Node::Pointer(argument) => match &self.arguments[argument..] {
                [Value::Pointer(pointer), Value::Truth(is_writable), ..] => {
                    Ok((pointer, is_writable))
                }
                _ => unreachable!("the argument is a pointer"),
            },
            _ => Err("pointers in memory"),
        }
    }

    /// How far these steps lead, in units of this many bytes.
    fn distance(&mut self, steps: Vec<(&Formula, u64)>, unit: u64) -> Modelled<String> {
        let mut sum = Formula::number(0);
        for (count, bytes) in steps {
            let step = match count.node() {
                _ if bytes == unit => count.clone(),
                _ if bytes % unit == 0 => {
                    count.with(Binary::Multiply, &Formula::number(bytes / unit))
                }
                Node::Number(count) if count * bytes % unit == BigInt::ZERO => {
                    Formula::number(count * bytes / unit)
                }
                _ => return Err("an access that may not be aligned"),
            };
            sum = sum.with(Binary::Add, &step);
        }
        self.text(&sum)
    }

    pub fn place(&mut self, address: &Formula, cell: Cell, time: Time) -> Modelled<Place> {
        let (root, steps) = address.route();
        let distance = self.distance(steps, (cell.bits / 8).into())?;
        if let Node::Bound(parameter) = *root.node() {
            let start = self.name(parameter);
            return Ok(Place {
                array: format!("{start}.cells"),
                start,
                distance,
            });
        }
        let memory = match time {
            Time::Now => self.now,
            Time::Entry => self.entry.ok_or("the memory as it was when main began")?,
        };
        let (pointer, _) = self.pointer(root)?;
        let start = in_cells(&pointer.offset, cell.bits)?.text;
        Ok(Place {
            array: self.deduction.cells(memory, pointer, cell.bits)?,
            start,
            distance,
        })
    }

    fn valid(
        &mut self,
        start: &Formula,
        count: &Formula,
        bytes: u64,
        writes: bool,
    ) -> Modelled<String> {
        let (root, steps) = start.route();
        let ((pointer, is_writable), count) = (self.pointer(root)?, self.text(count)?);
        let offset = format!(
            "(+ {} {})",
            pointer.offset.unit_at(0).text,
            self.distance(steps, 1)?
        );
        let is_live = pointer.select(|object| Ok(contents(self.now, object)?.is_live.clone()))?;
        let size = self.deduction.size(pointer).unit_at(0).text;
        let is_allowed = if writes { is_writable } else { "true" };
        Ok(format!(
            "(or (<= {count} 0) (and {is_live} {is_allowed} (<= 0 {offset} (- {size} (* {bytes} {count})))))"
        ))
    }
}
