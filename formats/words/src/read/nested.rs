//! Arrays of arrays. Each is read as one array, whose address is those of all levels side by side.
//!
//! A *row* is then part of that array. It can be read, changed and written back to where it came from,
//! which is what a program does with `a[i][j]`. Moving a row elsewhere has no such form, and is refused.

use vouch_source::text::{excerpt, number};

use super::{ARRAY_AS_ADDRESS, Entry, MAX_WIDTH, Reader};
use crate::{Kind, Operand, Operator, Sort};

const MISFIT: &str = "the sorts of the operands and the result do not fit together";

/// The sort of an array or a bit-vector: the width of each address, the outermost first, and then
/// that of the bit-vectors.
pub type Nesting = Vec<usize>;

/// An array of arrays, or a row of one at any depth.
#[derive(Clone)]
pub struct Rows {
    nesting: Nesting,
    /// The flat array that it is part of.
    whole: Operand,
    /// For a row: the entry that it was read from, the address there, and the addresses of all levels
    /// above it as one.
    place: Option<(usize, Operand, Operand)>,
}

fn flat(nesting: &[usize]) -> Sort {
    let (&width, addresses) = nesting.split_last().expect("it has a width");
    let address = addresses.iter().sum();
    Sort { address, width }
}

impl Reader<'_> {
    /// Whether the rest of the line defines or mentions an array of arrays, or a row.
    pub(super) fn is_about_rows(&self, keyword: &[u8]) -> bool {
        let entry = |at: usize| {
            self.entries
                .get(&number(self.fields.iter().rev().nth(at)?)?)
        };
        let is_nested = |at| matches!(entry(at), Some(Entry::NestedSort(_) | Entry::Rows(_)));
        match keyword {
            b"sort" if self.fields.last().is_some_and(|it| *it == b"array") => {
                is_nested(2) || matches!(entry(2), Some(Entry::Sort(sort)) if sort.is_array())
            }
            _ if self.nestings.is_empty() => false,
            b"input" | b"state" | b"output" => is_nested(0),
            b"read" | b"eq" | b"neq" | b"init" | b"next" => (0..3).any(is_nested),
            b"write" | b"ite" => (0..4).any(is_nested),
            _ => false,
        }
    }

    pub(super) fn nested_line(&mut self, id: u64, keyword: &[u8]) -> Result<Entry, String> {
        if keyword == b"sort" {
            return self.nested_sort();
        } else if keyword == b"output" {
            let output = (self.whole_operand()?.whole, self.symbol());
            self.model.outputs.push(output);
            return Ok(Entry::Statement);
        }
        let nesting = self.nesting()?;
        let rows = match keyword {
            b"input" | b"state" => Rows {
                whole: Operand::of(self.variable(id, flat(&nesting), keyword == b"state")),
                nesting: nesting.clone(),
                place: None,
            },
            b"init" | b"next" => return self.nested_update(keyword == b"init", &nesting),
            b"eq" | b"neq" => {
                let (a, b) = (self.whole_operand()?, self.whole_operand()?);
                fit(a.nesting == b.nesting && nesting == [1])?;
                let operator = if keyword == b"eq" {
                    Operator::Eq
                } else {
                    Operator::Neq
                };
                return Ok(Entry::Node(
                    self.apply(operator, [a.whole, b.whole], Sort::BOOLEAN).node,
                ));
            }
            b"ite" => {
                let (select, (_, a), (_, b)) =
                    (self.operand()?, self.rows_operand()?, self.rows_operand()?);
                fit(a.nesting == b.nesting && self.sort_of(select) == Sort::BOOLEAN)?;
                if a.place.map(|it| (it.0, it.1)) != b.place.map(|it| (it.0, it.1)) {
                    return Err(
                        "a choice between rows from different places is not supported".into(),
                    );
                }
                let whole = self.apply(
                    Operator::Ite,
                    [select, a.whole, b.whole],
                    self.sort_of(a.whole),
                );
                Rows { whole, ..a }
            }
            _ => return self.access(keyword == b"write", &nesting),
        };
        self.add_rows(rows, &nesting)
    }

    fn nested_sort(&mut self) -> Result<Entry, String> {
        let (_, address, element) = (self.field("")?, self.nesting()?, self.nesting()?);
        if address.len() > 1 {
            return Err(ARRAY_AS_ADDRESS.into());
        }
        let nesting = [address, element].concat();
        if flat(&nesting).address > MAX_WIDTH || nesting.len() > 64 {
            return Err(format!(
                "arrays exceed the limit of 63 levels, or of {MAX_WIDTH} bits of addresses"
            ));
        }
        self.nestings.push(nesting);
        Ok(Entry::NestedSort(self.nestings.len() - 1))
    }

    /// The `init` may be a bit-vector, or a state that is filled with one.
    fn nested_update(&mut self, is_init: bool, nesting: &[usize]) -> Result<Entry, String> {
        let target = self.whole_operand()?;
        let (value, own) = match self
            .fields
            .last()
            .and_then(|it| self.entries.get(&number(it)?))
        {
            Some(Entry::Rows(_)) => self.whole_operand().map(|it| (it.whole, it.nesting))?,
            _ => (self.operand()?, Vec::new()),
        };
        let filling = self.model.variable(value).and_then(|it| it.init);
        let value =
            match filling.filter(|&it| !self.sort_of(it).is_array()) {
                _ if own == nesting || !self.sort_of(value).is_array() => value,
                Some(word) if is_init => word,
                _ => return Err(
                    "an array of arrays must get one of its sort, or start filled with one word"
                        .into(),
                ),
            };
        fit(target.nesting == nesting)?;
        self.update(is_init, flat(nesting), target.whole, value)
    }

    fn access(&mut self, is_write: bool, declared: &[usize]) -> Result<Entry, String> {
        let ((index, rows), own) = (self.rows_operand()?, self.operand()?);
        fit(self.sort_of(own) == Sort::word(rows.nesting[0]))?;
        let address = rows.place.map_or(own, |(.., above)| {
            let width = self.sort_of(above).width + rows.nesting[0];
            self.apply(Operator::Concat, [above, own], Sort::word(width))
        });
        let (element, sort) = (rows.nesting[1..].to_vec(), self.sort_of(rows.whole));
        let whole = match (is_write, element.len()) {
            (false, 1) => {
                fit(element == declared)?;
                return Ok(Entry::Node(
                    self.apply(Operator::Read, [rows.whole, address], flat(&element))
                        .node,
                ));
            }
            (false, _) => {
                let (nesting, place) = (element, Some((index, own, address)));
                return self.add_rows(
                    Rows {
                        nesting,
                        place,
                        ..rows
                    },
                    declared,
                );
            }
            (true, 1) => {
                let word = self.operand()?;
                fit(self.sort_of(word) == flat(&element))?;
                self.apply(Operator::Write, [rows.whole, address, word], sort)
            }
            (true, _) => match self.rows_operand() {
                Ok((_, row)) if row.place.is_some_and(|it| (it.0, it.1) == (index, own)) => {
                    row.whole
                }
                _ => {
                    return Err(
                        "a row can be written only to the place that it was read from".into(),
                    );
                }
            },
        };
        self.add_rows(Rows { whole, ..rows }, declared)
    }

    fn apply<const N: usize>(
        &mut self,
        operator: Operator,
        operands: [Operand; N],
        sort: Sort,
    ) -> Operand {
        Operand::of(self.add_node(Kind::Apply(operator), sort, operands.into()))
    }

    fn add_rows(&mut self, rows: Rows, declared: &[usize]) -> Result<Entry, String> {
        fit(rows.nesting == declared)?;
        self.rows.push(rows);
        Ok(Entry::Rows(self.rows.len() - 1))
    }

    fn nesting(&mut self) -> Result<Nesting, String> {
        match self
            .fields
            .last()
            .and_then(|it| self.entries.get(&number(it)?))
        {
            Some(&Entry::NestedSort(index)) => self.field("").map(|_| self.nestings[index].clone()),
            _ => self.sort().map(|Sort { address, width }| match address {
                0 => vec![width],
                _ => vec![address, width],
            }),
        }
    }

    fn rows_operand(&mut self) -> Result<(usize, Rows), String> {
        let word = self.field("an operand")?;
        match number(word).and_then(|id| self.entries.get(&id)) {
            Some(&Entry::Rows(index)) => Ok((index, self.rows[index].clone())),
            _ => Err(format!(
                "{} is no array of arrays, and no row of one",
                excerpt(word)
            )),
        }
    }

    fn whole_operand(&mut self) -> Result<Rows, String> {
        let (_, rows) = self.rows_operand()?;
        match rows.place {
            None => Ok(rows),
            Some(_) => Err("a row of an array of arrays can only be read and written".into()),
        }
    }
}

fn fit(sorts_fit: bool) -> Result<(), String> {
    sorts_fit.then_some(()).ok_or_else(|| MISFIT.into())
}
