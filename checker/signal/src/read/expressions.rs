//! Expressions, by precedence climbing.
//!
//! Where a mix of operators has two plausible readings, parentheses are required: a wrong guess
//! would give a verdict on another program.

use vouch_programs::Value;
use vouch_source::Error;

use super::syntax::{Expression, Part};
use super::tokens::{Kind, Parser, Token};
use crate::program::ClockOperator;

/// From loose to tight.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Whole,
    Default,
    When,
    Union,
    Intersection,
    Cell,
    Or,
    And,
    Not,
    Equality,
    Order,
    Sum,
    Product,
    Delay,
    Operand,
}

fn infix(symbol: &str) -> Option<(Level, Part<'_>)> {
    let function = |level| (level, Part::Function(symbol, 2));
    Some(match symbol {
        "default" => (Level::Default, Part::Default),
        "when" => (Level::When, Part::When),
        "^+" => (Level::Union, Part::Clocks(ClockOperator::Union)),
        "^-" => (Level::Union, Part::Clocks(ClockOperator::Difference)),
        "^*" => (
            Level::Intersection,
            Part::Clocks(ClockOperator::Intersection),
        ),
        "cell" => (Level::Cell, Part::Cell { has_initial: false }),
        "or" | "xor" => function(Level::Or),
        "and" => function(Level::And),
        "=" | "==" | "/=" => function(Level::Equality),
        "<" | "<=" | ">" | ">=" => function(Level::Order),
        "+" | "-" => function(Level::Sum),
        "*" | "/" | "modulo" => function(Level::Product),
        "$" => (Level::Delay, Part::Delay { has_initial: false }),
        _ => return None,
    })
}

fn unclear(operator: Token) -> Error {
    let cause = format!(
        "add parentheses to show the operands of `{}`",
        operator.text
    );
    operator.position.error(cause)
}

impl<'a> Parser<'a> {
    pub fn expression(&mut self) -> Result<Expression<'a>, Error> {
        let mut parts = Vec::new();
        self.above(Level::Whole, &mut parts)?;
        Ok(parts)
    }

    /// Reads the operators that bind tighter than `floor`, and gives the level of the outermost.
    fn above(&mut self, floor: Level, parts: &mut Expression<'a>) -> Result<Level, Error> {
        let first = self.peek();
        let mut left = self.nested(|parser| parser.prefixed(parts))?;
        while let Some((level, mut part)) = infix(self.peek().text)
            && level > floor
        {
            let operator = self.peek();
            self.advance();
            let right = match level {
                Level::Delay => self.distance(operator, parts)?,
                _ => self.nested(|parser| parser.above(level, parts))?,
            };
            if let Part::Delay { has_initial } | Part::Cell { has_initial } = &mut part
                && self.eat("init")
            {
                *has_initial = true;
                self.nested(|parser| parser.prefixed(parts))?;
            }
            let is_on_clocks = |level| matches!(level, Level::Union | Level::Intersection);
            if level <= Level::When && (is_on_clocks(left) || is_on_clocks(right))
                || level == Level::Cell && (Level::Or..Level::Delay).contains(&left)
            {
                return Err(unclear(operator));
            }
            parts.push((part, self.phrase(first, operator)));
            left = level;
        }
        Ok(left)
    }

    /// What follows `$`, which is 1 if left out.
    fn distance(&mut self, delay: Token, parts: &mut Expression<'a>) -> Result<Level, Error> {
        let next = self.peek();
        let is_named = (next.kind == Kind::Name || next.text == "(") && !self.is_on_new_line();
        if next.kind == Kind::Number || is_named {
            return self.nested(|parser| parser.prefixed(parts));
        }
        let one = Part::Literal(Value::Integer(1.into()));
        parts.push((one, self.phrase(delay, delay)));
        Ok(Level::Operand)
    }

    fn prefixed(&mut self, parts: &mut Expression<'a>) -> Result<Level, Error> {
        let first = self.peek();
        let (floor, level, part) = match first.text {
            "when" => (Level::Cell, Level::Or, Part::UnaryWhen),
            "not" => (Level::Not, Level::Not, Part::Function("not", 1)),
            "-" | "+" => (
                Level::Operand,
                Level::Operand,
                Part::Function(first.text, 1),
            ),
            "^" => (Level::Operand, Level::Operand, Part::ClockOf),
            "if" => (Level::Cell, Level::Or, Part::Function("if", 3)),
            _ => return self.operand(parts).map(|()| Level::Operand),
        };
        self.advance();
        if first.text == "if" {
            for closing in ["then", "else"] {
                self.above(Level::Whole, parts)?;
                self.expect(closing)?;
            }
        }
        self.above(floor, parts)?;
        if first.text == "if" && infix(self.peek().text).is_some() {
            return Err(unclear(self.peek()));
        }
        parts.push((part, self.phrase(first, first)));
        Ok(level)
    }

    fn operand(&mut self, parts: &mut Expression<'a>) -> Result<(), Error> {
        if self.eat("(") {
            self.above(Level::Whole, parts)?;
            return self.expect(")");
        }
        let first = self.peek();
        let mut part = match (first.kind, first.text) {
            (Kind::Name, _) => Part::Name,
            (Kind::Number, digits) => {
                let too_large = |_| first.position.error("a number is limited to 127 bits");
                let number: i128 = digits.parse().map_err(too_large)?;
                Part::Literal(Value::Integer(number.into()))
            }
            (_, truth @ ("true" | "false")) => Part::Literal(Value::Bool(truth == "true")),
            _ => return Err(self.unexpected("an expression")),
        };
        self.advance();
        if first.kind == Kind::Name && !self.is_on_new_line() && self.eat("(") {
            let arguments = match self.peek().text {
                ")" => 0,
                _ => self.list(|parser| parser.above(Level::Whole, parts))?.len(),
            };
            self.expect(")")?;
            part = Part::Call(first.text, arguments);
        }
        parts.push((part, self.phrase(first, first)));
        Ok(())
    }
}
