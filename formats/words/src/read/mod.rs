//! Reading a model, and checking its sorts.

mod nested;

use num_bigint::{BigInt, BigUint};
use rustc_hash::FxHashMap;
use vouch_circuits::Section;
use vouch_source::Error;
use vouch_source::text::{Lines, check_plain_text, excerpt, number, words};

use self::nested::{Nesting, Rows};
use super::operator::{self, Operator};
use super::{Condition, Kind, Model, Node, Operand, Sort, Variable};

/// The widest bit-vector.
const MAX_WIDTH: usize = 1 << 20;
const ARRAY_AS_ADDRESS: &str = "an address that is an array is not supported";

impl Model {
    /// Reads a BTOR2 file.
    pub fn parse(bytes: &[u8]) -> Result<Model, Error> {
        check_plain_text(bytes)?;
        let mut reader = Reader {
            model: Model::empty(),
            entries: FxHashMap::default(),
            nestings: Vec::new(),
            rows: Vec::new(),
            fields: Vec::new(),
            line: 0,
        };
        let mut lines = Lines::new(bytes);
        while let Some(line) = lines.next_filled() {
            reader
                .fields
                .extend(words(line).take_while(|word| word[0] != b';'));
            reader.fields.reverse();
            reader.line = lines.number;
            if !reader.fields.is_empty() {
                reader.read_line().map_err(|cause| lines.error(cause))?;
            }
        }
        if reader.entries.is_empty() {
            return Err(lines.error("the file defines nothing; expected a BTOR2 model"));
        }
        let mut model = reader.model;
        model.order = model.initial_order()?;
        Ok(model)
    }
}

/// What an id stands for.
#[derive(Clone, Copy)]
enum Entry {
    Sort(Sort),
    Node(usize),
    /// An index into [`Reader::nestings`].
    NestedSort(usize),
    /// An index into [`Reader::rows`].
    Rows(usize),
    /// A line with no value, such as `next`.
    Statement,
}

struct Reader<'a> {
    model: Model,
    entries: FxHashMap<u64, Entry>,
    nestings: Vec<Nesting>,
    rows: Vec<Rows>,
    /// The words of this line that are still to be read, last first.
    fields: Vec<&'a [u8]>,
    line: usize,
}

impl<'a> Reader<'a> {
    fn read_line(&mut self) -> Result<(), String> {
        let id = self.number("the line's id")?;
        if id == 0 {
            return Err("ids start at 1".into());
        } else if self.entries.contains_key(&id) {
            return Err(format!("id {id} is defined twice"));
        }
        let entry = match self.field("a keyword")? {
            keyword if self.is_about_rows(keyword) => self.nested_line(id, keyword)?,
            b"sort" => Entry::Sort(self.define_sort()?),
            keyword @ (b"input" | b"state") => {
                let sort = self.sort()?;
                Entry::Node(self.variable(id, sort, keyword == b"state"))
            }
            keyword @ (b"init" | b"next") => {
                let (sort, target, value) = (self.sort()?, self.operand()?, self.operand()?);
                self.update(keyword == b"init", sort, target, value)?
            }
            b"bad" => self.condition(Section::Bad, 1)?,
            b"constraint" => self.condition(Section::Constraint, 1)?,
            b"fair" => self.condition(Section::Fairness, 1)?,
            b"justice" => {
                let count = self.number("the number of conditions")?;
                self.condition(Section::Justice, count)?
            }
            b"output" => {
                let operand = self.operand()?;
                self.lend_name(operand);
                self.model.outputs.push((operand, self.symbol()));
                Entry::Statement
            }
            keyword @ (b"zero" | b"one" | b"ones" | b"const" | b"constd" | b"consth") => {
                self.constant(keyword)?
            }
            keyword => self.application(keyword)?,
        };
        self.entries.insert(id, entry);
        let _symbol = self.fields.pop();
        match self.fields.pop() {
            Some(word) => Err(format!(
                "expected only a symbol and a comment after the operands, found {}",
                excerpt(word)
            )),
            None => Ok(()),
        }
    }

    fn define_sort(&mut self) -> Result<Sort, String> {
        match self.field("\"bitvec\" or \"array\"")? {
            b"bitvec" => match self.size("a width")? {
                0 => Err("a bit-vector needs at least one bit".into()),
                width @ ..=MAX_WIDTH => Ok(Sort::word(width)),
                width => Err(format!("width {width} exceeds the limit of {MAX_WIDTH}")),
            },
            b"array" => match (self.sort()?, self.sort()?) {
                (address, _) if address.is_array() => Err(ARRAY_AS_ADDRESS.into()),
                (address, element) => Ok(Sort {
                    address: address.width,
                    width: element.width,
                }),
            },
            word => Err(expected("\"bitvec\" or \"array\"", word)),
        }
    }

    fn variable(&mut self, id: u64, sort: Sort, is_state: bool) -> usize {
        let variable = Variable {
            node: self.model.nodes.len(),
            id,
            name: self.symbol(),
            init: None,
            next: None,
        };
        let (list, kind): (_, fn(usize) -> Kind) = match is_state {
            true => (&mut self.model.states, Kind::State),
            false => (&mut self.model.inputs, Kind::Input),
        };
        let kind = kind(list.len());
        list.push(variable);
        self.add_node(kind, sort, Vec::new())
    }

    fn update(
        &mut self,
        is_init: bool,
        sort: Sort,
        target: Operand,
        value: Operand,
    ) -> Result<Entry, String> {
        let keyword = if is_init { "init" } else { "next" };
        let (&Kind::State(index), false) = (&self.model.nodes[target.node].kind, target.negated)
        else {
            return Err(format!("the first operand of {keyword} must be a state"));
        };
        let [of_state, of_value] = [target, value].map(|operand| self.sort_of(operand));
        let fills_array = is_init && of_value == Sort::word(sort.width);
        if of_state != sort || (of_value != sort && !fills_array) {
            return Err(format!(
                "{keyword} declares {sort}, but its state is {of_state} and its value {of_value}"
            ));
        }
        let state = &mut self.model.states[index];
        let slot = if is_init {
            &mut state.init
        } else {
            &mut state.next
        };
        match slot.replace(value) {
            Some(_) => Err(format!("state {} has a second {keyword}", state.id)),
            None => Ok(Entry::Statement),
        }
    }

    fn condition(&mut self, section: Section, count: u64) -> Result<Entry, String> {
        let operands: Vec<_> = (0..count)
            .map(|_| self.operand())
            .collect::<Result<_, _>>()?;
        let mut sorts = operands.iter().map(|&operand| self.sort_of(operand));
        if let Some(sort) = sorts.find(|&sort| sort != Sort::BOOLEAN) {
            return Err(format!("a condition must be a single bit, found {sort}"));
        }
        let name = self.symbol();
        self.model.conditions.push(Condition {
            section,
            operands,
            name,
        });
        Ok(Entry::Statement)
    }

    fn constant(&mut self, keyword: &[u8]) -> Result<Entry, String> {
        let sort = self.sort()?;
        if sort.is_array() {
            return Err(format!("a constant must be a bit-vector, found {sort}"));
        }
        let value = match keyword {
            b"zero" => 0.into(),
            b"one" => 1.into(),
            b"ones" => (-1).into(),
            b"const" => parse_constant(self.field("binary digits")?, 2, sort.width)?,
            b"constd" => parse_constant(self.field("decimal digits")?, 10, sort.width)?,
            _ => parse_constant(self.field("hexadecimal digits")?, 16, sort.width)?,
        };
        Ok(Entry::Node(self.add_node(
            Kind::Constant(value),
            sort,
            Vec::new(),
        )))
    }

    fn application(&mut self, keyword: &[u8]) -> Result<Entry, String> {
        let (mut operator, signature) = operator::by_keyword(keyword)
            .ok_or_else(|| format!("{} is not a keyword of BTOR2", excerpt(keyword)))?;
        let sort = self.sort()?;
        let (operands, numbers) = signature.arity();
        let operands: Vec<_> = (0..operands)
            .map(|_| self.operand())
            .collect::<Result<_, _>>()?;
        let numbers: Vec<_> = (0..numbers)
            .map(|_| self.size("a number of bits"))
            .collect::<Result<_, _>>()?;
        let sorts: Vec<Sort> = operands
            .iter()
            .map(|&operand| self.sort_of(operand))
            .collect();
        let keyword = String::from_utf8_lossy(keyword);
        let result = signature.result(&sorts, &numbers).map_err(|needs| {
            let found = sorts.iter().map(Sort::to_string);
            let found: Vec<_> = found.chain(numbers.iter().map(usize::to_string)).collect();
            format!("{keyword} needs {needs}; found {}", found.join(", "))
        })?;
        if result != sort {
            return Err(format!("{keyword} declares {sort}, but gives {result}"));
        }
        match (&mut operator, &numbers[..]) {
            (Operator::Slice(lowest), &[_, lower]) => *lowest = lower,
            (Operator::Uext, [0]) => self.lend_name(operands[0]),
            _ => {}
        }
        Ok(Entry::Node(self.add_node(
            Kind::Apply(operator),
            sort,
            operands,
        )))
    }

    /// Yosys often names a register only on an output, or on an extension by no bits.
    fn lend_name(&mut self, operand: Operand) {
        if let (&Kind::State(index), false) =
            (&self.model.nodes[operand.node].kind, operand.negated)
            && self.model.states[index].name.is_none()
        {
            self.model.states[index].name = self.symbol();
        }
    }

    fn add_node(&mut self, kind: Kind, sort: Sort, operands: Vec<Operand>) -> usize {
        self.model.nodes.push(Node {
            kind,
            sort,
            operands,
            line: self.line,
        });
        self.model.nodes.len() - 1
    }

    fn sort_of(&self, operand: Operand) -> Sort {
        self.model.nodes[operand.node].sort
    }

    fn sort(&mut self) -> Result<Sort, String> {
        let id = self.number("a sort's id")?;
        match self.entries.get(&id) {
            Some(&Entry::Sort(sort)) => Ok(sort),
            _ => Err(format!("no earlier line defines a sort with id {id}")),
        }
    }

    fn operand(&mut self) -> Result<Operand, String> {
        let word = self.field("an operand")?;
        let (negated, digits) = split_sign(word);
        let id = number(digits).ok_or_else(|| expected("an operand", word))?;
        match self.entries.get(&id) {
            Some(&Entry::Node(node)) if negated && self.model.nodes[node].sort.is_array() => {
                Err(format!("array {id} cannot be negated"))
            }
            Some(&Entry::Node(node)) => Ok(Operand { node, negated }),
            Some(Entry::Rows(_)) => Err(format!(
                "{id} is an array of arrays, or a row of one, which cannot stand here"
            )),
            _ => Err(format!("no earlier line defines a value with id {id}")),
        }
    }

    fn symbol(&self) -> Option<String> {
        Some(String::from_utf8_lossy(self.fields.last()?).into_owned())
    }

    fn size(&mut self, what: &str) -> Result<usize, String> {
        Ok(self.number(what)?.try_into().unwrap_or(usize::MAX))
    }

    fn number(&mut self, what: &str) -> Result<u64, String> {
        let word = self.field(what)?;
        number(word).ok_or_else(|| expected(what, word))
    }

    fn field(&mut self, what: &str) -> Result<&'a [u8], String> {
        (self.fields.pop()).ok_or_else(|| format!("the line ends before {what}"))
    }
}

fn expected(what: &str, found: &[u8]) -> String {
    format!("expected {what}, found {}", excerpt(found))
}

fn split_sign(word: &[u8]) -> (bool, &[u8]) {
    word.strip_prefix(b"-")
        .map_or((false, word), |rest| (true, rest))
}

fn parse_constant(word: &[u8], radix: u32, width: usize) -> Result<BigInt, String> {
    let (negative, digits) = if radix == 10 {
        split_sign(word)
    } else {
        (false, word)
    };
    if digits.is_empty()
        || !digits
            .iter()
            .all(|&digit| char::from(digit).is_digit(radix))
    {
        return Err(expected(&format!("digits in base {radix}"), word));
    }
    // Counting first spares a slow conversion of what cannot fit.
    let plausible = match radix {
        2 => digits.len() == width,
        _ => digits.iter().skip_while(|&&digit| digit == b'0').count() <= width / 3 + 1,
    };
    let magnitude = plausible.then(|| BigUint::parse_bytes(digits, radix));
    match magnitude.flatten().map(BigInt::from) {
        Some(value) if !negative && value.bits() <= width as u64 => Ok(value),
        Some(value) if negative && value <= BigInt::from(1) << (width - 1) => Ok(-value),
        _ => Err(format!(
            "constant {} does not fit bitvec {width}",
            excerpt(word)
        )),
    }
}
