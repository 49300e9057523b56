//! One line of an automaton: an edge, an error node or the entry node.

use num_bigint::BigInt;
use vouch_source::text::excerpt;

use super::Builder;
use crate::{LocationId, Operator, Sign, Sort, Statement, TermId, Value};

const MAX_NESTING: usize = 1000;
const MAX_DIGITS: usize = 1000;

pub enum Item {
    Entry(LocationId),
    Error(LocationId),
    /// From, to, the statement, and its text with regular spacing.
    Edge(LocationId, LocationId, Statement, String),
}

type Parsed<T> = Result<T, String>;

pub fn parse(line: &[u8], builder: &mut Builder) -> Parsed<Item> {
    let mut parser = Parser {
        rest: std::str::from_utf8(line).map_err(|_| "the line is not UTF-8 text")?,
        builder,
        text: String::new(),
        nesting: 0,
    };
    let item = parser.item()?;
    match parser.rest.trim() {
        "" => Ok(item),
        _ => Err(parser.expected("the end of the line")),
    }
}

struct Parser<'a> {
    rest: &'a str,
    builder: &'a mut Builder,
    text: String,
    nesting: usize,
}

impl<'a> Parser<'a> {
    fn item(&mut self) -> Parsed<Item> {
        match self.one_of(&["ENTRY", "ERROR", "ASSIGN", "ASSUME"])? {
            "ENTRY" => Ok(Item::Entry(self.node()?)),
            "ERROR" => Ok(Item::Error(self.node()?)),
            keyword => {
                self.one_of(&["("])?;
                let from = self.node()?;
                self.one_of(&[","])?;
                let to = self.node()?;
                self.one_of(&[")"])?;
                let statement = match keyword {
                    "ASSIGN" => self.assignment()?,
                    _ => Statement::Assume(self.formula()?),
                };
                let text = std::mem::take(&mut self.text);
                Ok(Item::Edge(from, to, statement, text))
            }
        }
    }

    fn assignment(&mut self) -> Parsed<Statement> {
        let name = self.name().ok_or_else(|| self.expected("a variable"))?;
        let variable = self.builder.variable(name);
        self.one_of(&[":="])?;
        self.text = format!("{name} :=");
        Ok(Statement::Assign(variable, self.expression()?))
    }

    fn formula(&mut self) -> Parsed<TermId> {
        use {Operator::*, Sign::Signed};
        self.one_of(&["("])?;
        let operator = self.open(&["AND", "OR", "NOT", "EQ", "NEQ", "<=", ">=", "<", ">"])?;
        let operands = match operator {
            "NOT" => [self.formula()?; 2],
            "AND" | "OR" => [self.formula()?, self.formula()?],
            _ => [self.expression()?, self.expression()?],
        };
        self.close()?;
        let ([a, b], terms) = (operands, &mut self.builder.program.terms);
        Ok(match operator {
            "NOT" => terms.apply(Not, &[a]),
            "AND" => terms.apply(And, &[a, b]),
            "OR" => terms.apply(Or, &[a, b]),
            "<" => terms.apply(Less(Signed), &[a, b]),
            ">" => terms.apply(Less(Signed), &[b, a]),
            "<=" => terms.apply(LessOrEqual(Signed), &[a, b]),
            ">=" => terms.apply(LessOrEqual(Signed), &[b, a]),
            "EQ" => terms.apply(Equal, &[a, b]),
            _ => {
                let equal = terms.apply(Equal, &[a, b]);
                terms.apply(Not, &[equal])
            }
        })
    }

    fn expression(&mut self) -> Parsed<TermId> {
        if !self.skip("(") {
            return self.operand();
        }
        let operator = self.open(&["+", "-", "*", "/"])?;
        let operands = [self.expression()?, self.expression()?];
        self.close()?;
        let operator = match operator {
            "+" => Operator::Add,
            "-" => Operator::Subtract,
            "*" => Operator::Multiply,
            _ => return Ok(self.quotient(operands)),
        };
        Ok(self.builder.program.terms.apply(operator, &operands))
    }

    fn quotient(&mut self, [dividend, divisor]: [TermId; 2]) -> TermId {
        let terms = &mut self.builder.program.terms;
        let quotient = terms.apply(Operator::Divide(Sign::Signed), &[dividend, divisor]);
        let zero = terms.constant(Value::zero(Sort::Integer));
        let by_zero = terms.apply(Operator::Equal, &[divisor, zero]);
        if terms.as_constant(by_zero) == Some(&Value::Bool(false)) {
            return quotient;
        }
        let arbitrary = self.builder.add_quotient();
        let terms = &mut self.builder.program.terms;
        let arbitrary = terms.variable(arbitrary, Sort::Integer);
        terms.apply(Operator::IfThenElse, &[by_zero, arbitrary, quotient])
    }

    fn operand(&mut self) -> Parsed<TermId> {
        if let Some(name) = self.name() {
            self.show(name);
            let variable = self.builder.variable(name);
            return Ok(self.builder.program.terms.variable(variable, Sort::Integer));
        }
        let number = self.integer("a variable, an integer or \"(\"")?;
        self.show(&number.to_string());
        Ok(self.builder.program.terms.constant(Value::Integer(number)))
    }

    fn node(&mut self) -> Parsed<LocationId> {
        let number = self.integer("a node's number")?;
        Ok(self.builder.node(number))
    }

    /// Reads the operator after an opening parenthesis.
    fn open(&mut self, operators: &[&'static str]) -> Parsed<&'static str> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(format!(
                "parentheses are nested more than {MAX_NESTING} deep"
            ));
        }
        let operator = self.one_of(operators)?;
        self.show(&format!("({operator}"));
        Ok(operator)
    }

    fn close(&mut self) -> Parsed<()> {
        self.nesting -= 1;
        self.text.push(')');
        self.one_of(&[")"]).map(drop)
    }

    /// A name such as `a->b` is one variable. `a+b` is none, since its writer meant a sum.
    fn name(&mut self) -> Option<&'a str> {
        let start = self.rest.trim_start();
        let mut rest = start.strip_prefix(|c: char| c.is_alphabetic() || c == '_')?;
        let continues = |c: char| c.is_alphanumeric() || "_.[]@$#'".contains(c);
        while let Some(after) = rest.strip_prefix(continues).or(rest.strip_prefix("->")) {
            rest = after;
        }
        self.rest = rest;
        Some(&start[..start.len() - rest.len()])
    }

    fn integer(&mut self, description: &str) -> Parsed<BigInt> {
        let start = self.rest.trim_start();
        let digits = start.strip_prefix('-').unwrap_or(start);
        let rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
        if digits.len() - rest.len() > MAX_DIGITS {
            return Err(format!("an integer has more than {MAX_DIGITS} digits"));
        }
        let number = start[..start.len() - rest.len()].parse().ok();
        let runs_on = rest.starts_with(|c: char| c.is_alphabetic() || "._".contains(c));
        let number = (number.filter(|_| !runs_on)).ok_or_else(|| self.expected(description))?;
        self.rest = rest;
        Ok(number)
    }

    fn one_of(&mut self, words: &[&'static str]) -> Parsed<&'static str> {
        let found = words.iter().copied().find(|word| self.skip(word));
        found.ok_or_else(|| match words {
            [word] => self.expected(&format!("\"{word}\"")),
            _ => self.expected(&format!("one of {}", words.join(" "))),
        })
    }

    fn skip(&mut self, word: &str) -> bool {
        let runs_on = |rest: &&str| {
            word.starts_with(char::is_alphabetic) && rest.starts_with(char::is_alphabetic)
        };
        let rest = self.rest.trim_start().strip_prefix(word);
        let rest = rest.filter(|rest| !runs_on(rest));
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn show(&mut self, word: &str) {
        if !self.text.is_empty() {
            self.text.push(' ');
        }
        self.text.push_str(word);
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.trim() {
            "" => format!("expected {what}, but the line ends"),
            rest => format!("expected {what}, but found {}", excerpt(rest.as_bytes())),
        }
    }
}
