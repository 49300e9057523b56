//! The clauses and definitions that annotations consist of.

use std::collections::BTreeMap;

use vouch_programs::Position;

use super::Kind;
use super::lexemes::{Lexemes, Parsed};
use super::syntax::{self, Expression, Parameter, Syntax, TypeName, binary, node};
use crate::tokens::Token;

/// What an annotation can start with in ACSL, supported or not.
pub const KEYWORDS: &str = "requires ensures assert loop logic predicate behavior assumes complete \
    disjoint assigns decreases terminates lemma axiomatic axiom inductive ghost invariant type \
    global check admit allocates frees exits breaks continues returns for model volatile";
/// Behaviors, and the assumptions of one, become chains of operators, whose height this bounds.
const MAX_BEHAVIORS: usize = 64;

#[derive(Default)]
pub struct Annotations {
    /// By the offset of the C that they stand before.
    pub clauses: BTreeMap<usize, Vec<Written>>,
    /// Those with one name differ in their parameters.
    pub definitions: BTreeMap<String, Vec<Definition>>,
    /// Each kind of clause that is not checked, and where it is first used.
    pub unchecked: BTreeMap<String, Position>,
}

pub struct Written {
    pub kind: Kind,
    pub at: Position,
    pub text: String,
    /// `None` if it is not checked, or is an `assigns` or a `loop assigns`.
    pub condition: Option<Expression>,
    pub assigns: Option<Assigns>,
}

pub struct Assigns {
    /// How many behaviors come before it, and what the last of them assumes.
    pub behavior: usize,
    pub assumed: Option<Expression>,
    /// What cannot be read is an error only if the clause is checked.
    pub locations: Parsed<Vec<Expression>>,
}

/// A logic function or a predicate.
pub struct Definition {
    pub at: Position,
    pub is_predicate: bool,
    pub result: TypeName,
    pub labels: Vec<String>,
    pub parameters: Vec<Parameter>,
    pub body: Expression,
    pub is_recursive: bool,
}

/// The cases of one contract, each with what it assumes.
type Behaviors = Vec<(String, Expression)>;

impl Annotations {
    pub fn add(&mut self, offset: usize, tokens: &[Token]) -> Parsed<()> {
        let (lexemes, mut behaviors) = (&mut Lexemes::new(tokens), Behaviors::new());
        while !lexemes.peek(0).is_empty() {
            if let Some(clause) = self.item(lexemes, &mut behaviors)? {
                self.clauses.entry(offset).or_default().push(clause);
            }
        }
        Ok(())
    }

    fn item(
        &mut self,
        lexemes: &mut Lexemes,
        behaviors: &mut Behaviors,
    ) -> Parsed<Option<Written>> {
        let at = lexemes.at();
        if !KEYWORDS.split(' ').any(|word| word == lexemes.peek(0)) {
            return lexemes.expected("a clause such as `requires` or `ensures`");
        }
        let mut keyword = lexemes.take();
        if keyword == "loop" {
            keyword = format!("loop {}", lexemes.word()?);
        }
        if keyword == "lemma" {
            self.unchecked.entry(keyword).or_insert(at);
            return lemma(lexemes).map(|()| None);
        } else if keyword != "behavior" {
            skip_names(lexemes);
        }
        let mut start = lexemes.taken;
        let assumed = behaviors.last().map(|it| it.1.clone());
        let mut under = |assumed: Option<Expression>| -> Parsed<Option<Expression>> {
            let condition = syntax::expression(lexemes)?;
            Ok(Some(match assumed {
                Some(assumed) => binary("==>", assumed, condition),
                None => condition,
            }))
        };
        let old = |term| node(at, Syntax::Call("\\old".to_owned(), Vec::new(), vec![term]));
        let mut assigns = None;
        let (kind, condition) = match &keyword[..] {
            "requires" => (Kind::Precondition, under(assumed)?),
            "ensures" => (Kind::Postcondition, under(assumed.map(old))?),
            "loop invariant" => (Kind::Invariant, under(None)?),
            "assert" => (Kind::Assertion, under(None)?),
            "complete" | "disjoint" => {
                start -= 1;
                (Kind::Assertion, Some(cases(&keyword, lexemes, behaviors)?))
            }
            "assigns" | "loop assigns" => {
                let locations = locations(lexemes);
                lexemes.taken = start;
                skip(lexemes)?;
                let behavior = behaviors.len();
                assigns = Some(Assigns {
                    behavior,
                    assumed,
                    locations,
                });
                (self.pass_over(keyword, at), None)
            }
            "decreases" | "terminates" | "exits" | "loop variant" => {
                skip(lexemes)?;
                (self.pass_over(keyword, at), None)
            }
            "logic" | "predicate" => return self.define(&keyword, lexemes).map(|()| None),
            "behavior" | "assumes" => return behave(&keyword, lexemes, behaviors).map(|()| None),
            _ => return Err((at, format!("`{keyword}` is not supported"))),
        };
        let text = lexemes.since(start);
        lexemes.expect(";")?;
        Ok(Some(Written {
            kind,
            at,
            text,
            condition,
            assigns,
        }))
    }

    /// For a clause without a condition: the kind of those that it stands among.
    fn pass_over(&mut self, keyword: String, at: Position) -> Kind {
        let is_loop = keyword.starts_with("loop");
        if keyword != "assigns" {
            self.unchecked.entry(keyword).or_insert(at);
        }
        if is_loop {
            Kind::Invariant
        } else {
            Kind::Precondition
        }
    }

    fn define(&mut self, keyword: &str, lexemes: &mut Lexemes) -> Parsed<()> {
        let (at, Parameter { ty, name }) = (lexemes.at(), syntax::parameter(lexemes)?);
        let (labels, mut parameters) = (syntax::labels(lexemes)?, Vec::new());
        if lexemes.takes("(") {
            parameters = syntax::parameters(lexemes)?;
            lexemes.expect(")")?;
        }
        lexemes.expect("=")?;
        let body = syntax::expression(lexemes)?;
        lexemes.expect(";")?;
        let all = self.definitions.entry(name.clone()).or_default();
        let types = |of: &[Parameter]| Vec::from_iter(of.iter().map(|it| it.ty.clone()));
        if all
            .iter()
            .any(|other| types(&other.parameters) == types(&parameters))
        {
            return Err((at, format!("{name} is defined twice")));
        }
        all.push(Definition {
            at,
            is_predicate: keyword == "predicate" || ty.words == ["boolean"],
            result: ty,
            is_recursive: body.calls(&name, parameters.len()),
            labels,
            parameters,
            body,
        });
        Ok(())
    }
}

/// No proof uses a lemma, so a false one does no harm.
fn lemma(lexemes: &mut Lexemes) -> Parsed<()> {
    lexemes.word()?;
    syntax::labels(lexemes)?;
    lexemes.expect(":")?;
    syntax::expression(lexemes)?;
    lexemes.expect(";")
}

/// What follows `\from` says where the values come from, which is not checked.
fn locations(lexemes: &mut Lexemes) -> Parsed<Vec<Expression>> {
    let mut all = vec![syntax::expression(lexemes)?];
    while lexemes.takes(",") {
        all.push(syntax::expression(lexemes)?);
    }
    match lexemes.peek(0) {
        ";" | "\\from" => Ok(all),
        _ => lexemes.expected("`,` or `;`"),
    }
}

/// As in `ensures sorted: P;`.
fn skip_names(lexemes: &mut Lexemes) {
    while lexemes.is_word(0) && lexemes.peek(1) == ":" {
        lexemes.taken += 2;
    }
}

/// Up to the end of the clause, which must not have run into the next.
fn skip(lexemes: &mut Lexemes) -> Parsed<()> {
    let mut depth = 0;
    loop {
        match lexemes.peek(0) {
            ";" if depth == 0 => return Ok(()),
            "" | "requires" | "ensures" | "assert" | "loop" | "behavior" | "assumes" => {
                return lexemes.expected("`;`");
            }
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
        lexemes.taken += 1;
    }
}

/// The start of a behavior, with all that it assumes.
fn behave(keyword: &str, lexemes: &mut Lexemes, behaviors: &mut Behaviors) -> Parsed<()> {
    let at = lexemes.at();
    if keyword == "assumes" {
        return Err((at, "`assumes` must come first in a behavior".to_owned()));
    }
    let name = lexemes.word()?;
    lexemes.expect(":")?;
    let (mut assumed, mut count) = (node(at, Syntax::Name("\\true".to_owned())), 0);
    while count < MAX_BEHAVIORS && lexemes.takes("assumes") {
        skip_names(lexemes);
        assumed = binary("&&", assumed, syntax::expression(lexemes)?);
        count += 1;
        lexemes.expect(";")?;
    }
    if count.max(behaviors.len()) == MAX_BEHAVIORS {
        let cause =
            format!("there are {MAX_BEHAVIORS} behaviors or assumptions, which is the limit");
        return Err((at, cause));
    }
    behaviors.push((name, assumed));
    Ok(())
}

/// That at least one of the behaviors applies, or at most one.
fn cases(keyword: &str, lexemes: &mut Lexemes, behaviors: &Behaviors) -> Parsed<Expression> {
    let at = lexemes.at();
    lexemes.expect("behaviors")?;
    let mut named = Vec::new();
    while lexemes.is_word(0) {
        if !behaviors.iter().any(|it| it.0 == lexemes.peek(0)) {
            return lexemes.expected("the name of a behavior");
        }
        named.push(lexemes.take());
        lexemes.takes(",");
    }
    let number = |value: u8| node(at, Syntax::Number(value.into()));
    let count = (behaviors.iter())
        .filter(|it| named.is_empty() || named.contains(&it.0))
        .map(|it| node(at, Syntax::Choice([it.1.clone(), number(1), number(0)])))
        .fold(number(0), |sum, one| binary("+", sum, one));
    let comparison = if keyword == "complete" { ">=" } else { "<=" };
    Ok(binary(comparison, count, number(1)))
}
