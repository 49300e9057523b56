//! ACSL's terms and predicates, as they are written.

use std::rc::Rc;

use num_bigint::BigInt;
use vouch_programs::Position;

use super::lexemes::{Lexemes, Parsed};
use super::tokens::{character_value, units};

/// The parser recurses.
const MAX_NESTING: usize = 256;
/// Bounds the height of a chain of operators.
const MAX_LEXEMES: usize = 4096;

const COMPARISONS: &str = "< <= > >= == !=";
/// From the loosest to the tightest.
const LEVELS: [&str; 12] = [
    "<==>",
    "==>",
    "||",
    "^^",
    "&&",
    "|",
    "^",
    "&",
    COMPARISONS,
    "<< >>",
    "+ -",
    "* / %",
];
const TYPE_WORDS: &str = "integer boolean real void _Bool char short int long float double signed \
    unsigned const volatile struct union enum";

pub type Expression = Rc<Located>;

pub struct Located {
    pub at: Position,
    pub syntax: Syntax,
}

pub enum Syntax {
    Number(BigInt),
    /// With the backslash, if it has one.
    Name(String),
    Unary(&'static str, Expression),
    /// `[` for an index and `..` for a range.
    Binary(&'static str, Expression, Expression),
    Member(Expression, String),
    Choice([Expression; 3]),
    Cast(TypeName, Expression),
    /// The name, the labels and the arguments.
    Call(String, Vec<String>, Vec<Expression>),
    /// `\forall`, `\exists` or `\lambda`.
    Binder(&'static str, Parameter, Expression),
    Let(String, Expression, Expression),
}

#[derive(Clone, Default, PartialEq)]
pub struct TypeName {
    pub words: Vec<String>,
    pub stars: usize,
}

pub struct Parameter {
    pub ty: TypeName,
    pub name: String,
}

impl Located {
    /// Whether it has a call of this name with so many arguments.
    pub fn calls(&self, name: &str, count: usize) -> bool {
        use Syntax::*;
        let within = |all: &[&Expression]| all.iter().any(|it| it.calls(name, count));
        match &self.syntax {
            Number(_) | Name(_) => false,
            Unary(_, a) | Member(a, _) | Cast(_, a) | Binder(_, _, a) => within(&[a]),
            Binary(_, a, b) | Let(_, a, b) => within(&[a, b]),
            Choice(all) => within(&all.each_ref()),
            Call(own, _, all) => own == name && all.len() == count || within(&Vec::from_iter(all)),
        }
    }
}

pub fn node(at: Position, syntax: Syntax) -> Expression {
    Rc::new(Located { at, syntax })
}

pub fn binary(operator: &'static str, left: Expression, right: Expression) -> Expression {
    node(left.at, Syntax::Binary(operator, left, right))
}

pub fn expression(lexemes: &mut Lexemes) -> Parsed<Expression> {
    let mut parser = Parser {
        last: lexemes.taken + MAX_LEXEMES,
        lexemes,
        depth: 0,
    };
    parser.whole()
}

/// As in `int *a, b`, where a name that stands alone has the type before it.
pub fn parameters(lexemes: &mut Lexemes) -> Parsed<Vec<Parameter>> {
    let mut all: Vec<Parameter> = Vec::new();
    loop {
        let mut next = parameter(lexemes)?;
        match all.last() {
            _ if !next.ty.words.is_empty() => {}
            Some(last) => next.ty.words = last.ty.words.clone(),
            None => return Err((lexemes.at(), format!("{} needs a type", next.name))),
        }
        all.push(next);
        if all.len() > MAX_NESTING {
            let cause = format!("there are more variables than the limit of {MAX_NESTING}");
            return Err((lexemes.at(), cause));
        } else if !lexemes.takes(",") {
            return Ok(all);
        }
    }
}

pub fn parameter(lexemes: &mut Lexemes) -> Parsed<Parameter> {
    let mut ty = type_name(lexemes);
    let name = match ty.words.pop_if(|_| ty.stars == 0) {
        Some(name) => name,
        None => lexemes.word()?,
    };
    if lexemes.takes("[") {
        lexemes.expect("]")?;
        ty.stars += 1;
    }
    Ok(Parameter { ty, name })
}

fn type_name(lexemes: &mut Lexemes) -> TypeName {
    let mut ty = TypeName::default();
    loop {
        if lexemes.takes("*") {
            ty.stars += 1;
        } else if lexemes.takes("const volatile") {
        } else if ty.stars == 0 && lexemes.is_word(0) {
            ty.words.push(lexemes.take());
        } else {
            return ty;
        }
    }
}

/// Those in braces, if there are any.
pub fn labels(lexemes: &mut Lexemes) -> Parsed<Vec<String>> {
    let mut labels = Vec::new();
    if lexemes.takes("{") {
        while labels.is_empty() || lexemes.takes(",") {
            labels.push(lexemes.word()?);
        }
        lexemes.expect("}")?;
    }
    Ok(labels)
}

struct Parser<'l> {
    lexemes: &'l mut Lexemes,
    depth: usize,
    last: usize,
}

impl Parser<'_> {
    fn nested(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Parsed<Expression>,
    ) -> Parsed<Expression> {
        if self.depth == MAX_NESTING {
            let cause = format!("terms are nested deeper than the limit of {MAX_NESTING}");
            return Err((self.lexemes.at(), cause));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn whole(&mut self) -> Parsed<Expression> {
        self.nested(|this| {
            let condition = this.level(0)?;
            if !this.lexemes.takes("?") {
                return Ok(condition);
            }
            let then = this.whole()?;
            this.lexemes.expect(":")?;
            let at = condition.at;
            Ok(node(at, Syntax::Choice([condition, then, this.whole()?])))
        })
    }

    fn level(&mut self, level: usize) -> Parsed<Expression> {
        let Some(&operators) = LEVELS.get(level) else {
            return self.prefixed();
        };
        let mut left = self.level(level + 1)?;
        if operators == COMPARISONS {
            return self.chain(left, level);
        }
        while let Some(operator) = self.lexemes.take_among(operators) {
            let right = match operator {
                "==>" => self.nested(|this| this.level(level))?,
                _ => self.level(level + 1)?,
            };
            left = binary(operator, left, right);
        }
        Ok(left)
    }

    /// `a < b <= c` is `a < b && b <= c`.
    fn chain(&mut self, mut left: Expression, level: usize) -> Parsed<Expression> {
        let (mut links, mut operators) = (Vec::new(), String::new());
        while let Some(operator) = self.lexemes.take_among(COMPARISONS) {
            let right = self.level(level + 1)?;
            links.push(binary(operator, left, right.clone()));
            operators += operator;
            left = right;
        }
        let turns = operators.contains('!') || operators.contains('<') && operators.contains('>');
        if links.len() > 1 && turns {
            let cause = "comparisons in a chain must have one direction".to_owned();
            return Err((links[0].at, cause));
        }
        let all = links
            .into_iter()
            .reduce(|all, link| binary("&&", all, link));
        Ok(all.unwrap_or(left))
    }

    fn prefixed(&mut self) -> Parsed<Expression> {
        let at = self.lexemes.at();
        if let Some(operator) = self.lexemes.take_among("! - + ~ * &") {
            let operand = self.nested(Self::prefixed)?;
            return Ok(node(at, Syntax::Unary(operator, operand)));
        } else if let Some(ty) = self.cast() {
            return Ok(node(at, Syntax::Cast(ty, self.nested(Self::prefixed)?)));
        } else if let Some(binder) = self.lexemes.take_among("\\forall \\exists \\lambda") {
            let variables = parameters(self.lexemes)?;
            self.lexemes.expect(";")?;
            let bind = |body, variable| node(at, Syntax::Binder(binder, variable, body));
            return Ok(variables.into_iter().rfold(self.whole()?, bind));
        } else if self.lexemes.takes("\\let") {
            let name = self.lexemes.word()?;
            self.lexemes.expect("=")?;
            let value = self.whole()?;
            self.lexemes.expect(";")?;
            return Ok(node(at, Syntax::Let(name, value, self.whole()?)));
        }
        let mut term = self.primary()?;
        loop {
            if self.lexemes.taken > self.last {
                let cause = format!("the clause is longer than the limit of {MAX_LEXEMES} tokens");
                return Err((at, cause));
            }
            term = match self.lexemes.take_among("[ . ->") {
                None => return Ok(term),
                Some("[") => binary("[", term, self.bracketed("]")?),
                Some(".") => node(at, Syntax::Member(term, self.lexemes.word()?)),
                Some(_) => {
                    let record = node(at, Syntax::Unary("*", term));
                    node(at, Syntax::Member(record, self.lexemes.word()?))
                }
            };
        }
    }

    /// A name in brackets is a type if an operand follows that starts with no operator.
    fn cast(&mut self) -> Option<TypeName> {
        let (start, lexemes) = (self.lexemes.taken, &mut *self.lexemes);
        if lexemes.peek(0) == "(" && lexemes.is_word(1) {
            let is_keyword = TYPE_WORDS.split(' ').any(|word| word == lexemes.peek(1));
            lexemes.taken += 1;
            let ty = type_name(lexemes);
            let starts_operand =
                |first: char| first.is_ascii_alphanumeric() || "_\\('".contains(first);
            if lexemes.takes(")") && (is_keyword || lexemes.peek(0).starts_with(starts_operand)) {
                return Some(ty);
            }
        }
        lexemes.taken = start;
        None
    }

    fn bracketed(&mut self, end: &'static str) -> Parsed<Expression> {
        let mut inside = self.whole()?;
        if self.lexemes.takes("..") {
            inside = binary("..", inside, self.whole()?);
        }
        self.lexemes.expect(end)?;
        Ok(inside)
    }

    fn primary(&mut self) -> Parsed<Expression> {
        let at = self.lexemes.at();
        if self.lexemes.takes("(") {
            return self.bracketed(")");
        } else if let Some(number) = number(self.lexemes.peek(0)) {
            self.lexemes.taken += 1;
            return Ok(node(at, Syntax::Number(number)));
        } else if !self.lexemes.is_word(0) && !self.lexemes.peek(0).starts_with('\\') {
            return self.lexemes.expected("a term");
        } else if self.lexemes.peek(0) == "sizeof" {
            return Err((at, "sizeof is not supported".to_owned()));
        }
        let (name, labels) = (self.lexemes.take(), labels(self.lexemes)?);
        let mut arguments = Vec::new();
        if self.lexemes.takes("(") {
            while arguments.is_empty() || self.lexemes.takes(",") {
                arguments.push(self.whole()?);
            }
            self.lexemes.expect(")")?;
        } else if labels.is_empty() {
            return Ok(node(at, Syntax::Name(name)));
        }
        Ok(node(at, Syntax::Call(name, labels, arguments)))
    }
}

/// A suffix does not change the value.
fn number(text: &str) -> Option<BigInt> {
    if text.len() > 2 && text.starts_with('\'') && text.ends_with('\'') {
        return Some((character_value(&units(text, 8)?) as i32).into());
    }
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        [b'0', ..] => (8, text),
        [b'1'..=b'9', ..] => (10, text),
        _ => return None,
    };
    let digits = digits.trim_end_matches(['u', 'U', 'l', 'L']);
    Some(i128::from_str_radix(digits, radix).ok()?.into())
}
