//! Quantifiers, and ACSL's own functions.

use std::mem;

use vouch_acsl::ranges::range;
use vouch_acsl::syntax::{Expression, Parameter, Syntax};
use vouch_acsl::{Binary, Formula, Node, Quantifier, Time};

use super::Lowered;
use super::meaning::{Meaning, Reader};
use super::operators::{distance, same_object};
use crate::types::Type;

/// Each pair of them is compared.
const MAX_SEPARATED: usize = 16;

/// Elements side by side.
pub struct Span {
    pub start: Formula,
    pub count: Formula,
    pub bytes: u64,
    pub element: Type,
}

impl<'a> Reader<'_, 'a> {
    pub fn new_variable(&mut self) -> (usize, Formula) {
        self.lowering.contracts.variables += 1;
        let variable = self.lowering.contracts.variables;
        (variable, Formula::new(Node::Bound(variable)))
    }

    pub fn quantifier(
        &mut self,
        binder: &str,
        Parameter { ty, name }: &'a Parameter,
        body: &'a Expression,
    ) -> Lowered<Meaning> {
        let domain = match (binder, self.type_named(ty)?) {
            ("\\lambda", _) => {
                return self.refuse("\\lambda is only supported in \\numof and \\sum");
            }
            (_, None) => None,
            (_, Some(ty @ Type::Integer(_))) => Some(self.cell(ty)?),
            _ => return self.refuse("a quantified variable must be an integer"),
        };
        let (variable, bound) = self.new_variable();
        let signed = |formula: Formula| match binder {
            "\\forall" => formula,
            _ => formula.negated(),
        };
        let body = signed(self.with((name, Meaning::Number(bound), domain), |this| {
            this.truth(body)
        })?);
        let for_all = Formula::new(Node::ForAll(Quantifier {
            variable,
            name: name.clone(),
            domain,
            range: range(variable, domain, &body),
            body,
        }));
        Ok(Meaning::Truth(signed(for_all)))
    }

    pub fn call(
        &mut self,
        name: &'a str,
        labels: &[String],
        arguments: &'a [Expression],
    ) -> Lowered<Meaning> {
        let times = labels.iter().map(|label| self.time_of(label));
        let mut times = times.collect::<Lowered<Vec<Time>>>()?;
        let text = self.lowering.text;
        if let Some(definitions) =
            (text.annotations.as_ref()).and_then(|it| it.definitions.get(name))
        {
            if times.is_empty() {
                times.push(self.scope.time);
            }
            return self.apply(name, definitions, &times, arguments);
        }
        match (name, &times[..], arguments) {
            ("\\old", [], [term]) => self.at_label("Old", term),
            ("\\at", [], [term, label]) => match &label.syntax {
                Syntax::Name(label) => self.at_label(label, term),
                _ => self.refuse("\\at needs a label"),
            },
            ("\\valid" | "\\valid_read", [] | [_], [span]) => {
                match times.pop().unwrap_or(self.scope.time) {
                    Time::Now => self.valid(span, name == "\\valid").map(Meaning::Truth),
                    Time::Entry => {
                        self.refuse(format!("{name} is not supported in an earlier state"))
                    }
                }
            }
            ("\\separated", [], [_, _, ..]) if arguments.len() <= MAX_SEPARATED => {
                self.separated(arguments).map(Meaning::Truth)
            }
            ("\\abs", [], [number]) => {
                let (number, zero) = (self.number(number)?, Formula::number(0));
                let (is_negative, negated) = (number.with(Binary::Less, &zero), number.minus());
                Ok(Meaning::Number(is_negative.choose(negated, number)))
            }
            ("\\min" | "\\max", [], [a, b]) => {
                let (a, b) = (self.number(a)?, self.number(b)?);
                let is_less = a.with(Binary::Less, &b);
                Ok(Meaning::Number(match name {
                    "\\min" => is_less.choose(a, b),
                    _ => is_less.choose(b, a),
                }))
            }
            ("\\numof" | "\\sum", [], [first, last, term]) => {
                self.sum(name, [first, last, term]).map(Meaning::Number)
            }
            _ if name.starts_with('\\') => self.refuse(format!(
                "{name} is not supported, or not with these arguments"
            )),
            (_, _, []) => self.refuse(format!("{name} is not declared")),
            _ => self.refuse(format!("{name} is no logic function or predicate")),
        }
    }

    fn sum(&mut self, name: &str, [first, last, term]: [&'a Expression; 3]) -> Lowered<Formula> {
        let Syntax::Binder("\\lambda", index, term) = &term.syntax else {
            return self.refuse(format!("the last argument of {name} must be a \\lambda"));
        };
        let (from, to) = (self.number(first)?, self.number(last)?.plus(1));
        let (variable, bound) = self.new_variable();
        let term = self.with(
            (&index.name, Meaning::Number(bound), None),
            |this| match name {
                "\\sum" => this.number(term),
                _ => Ok(this.truth(term)?.one_or_zero()),
            },
        )?;
        Ok(Formula::new(Node::Sum(variable, [from, to, term])))
    }

    fn valid(&mut self, span: &'a Expression, writes: bool) -> Lowered<Formula> {
        let span = self.span(span)?;
        Ok(Formula::new(Node::Valid {
            start: span.start,
            count: span.count,
            bytes: span.bytes,
            writes,
        }))
    }

    fn time_of(&self, label: &str) -> Lowered<Time> {
        match self.scope.labels.iter().find(|it| it.0 == label) {
            Some(&(_, time)) => Ok(time),
            None => self.refuse(format!("the label {label} is not supported here")),
        }
    }

    fn at_label(&mut self, label: &str, term: &'a Expression) -> Lowered<Meaning> {
        let time = self.time_of(label)?;
        let outer = mem::replace(&mut self.scope.time, time);
        let meaning = self.meaning(term)?;
        self.scope.time = outer;
        Ok(meaning)
    }

    /// `p`, `p + (first..last)` or `&p[first..last]`.
    fn span(&mut self, expression: &'a Expression) -> Lowered<Span> {
        let parts = match &expression.syntax {
            Syntax::Binary("+", pointer, range) => Some((pointer, &range.syntax)),
            Syntax::Unary("&", element) => match &element.syntax {
                Syntax::Binary("[", pointer, range) => Some((pointer, &range.syntax)),
                _ => None,
            },
            _ => None,
        };
        self.span_of(expression, parts)
    }

    /// What an `assigns` clause lists: an lvalue, `p[first..last]` or `*(p + (first..last))`.
    pub fn location(&mut self, expression: &'a Expression) -> Lowered<Span> {
        match &expression.syntax {
            Syntax::Unary("*", pointer) => return self.span(pointer),
            Syntax::Binary("[", pointer, range)
                if matches!(range.syntax, Syntax::Binary("..", ..)) =>
            {
                return self.span_of(expression, Some((pointer, &range.syntax)));
            }
            _ => {}
        }
        let Meaning::Object(start, ty, _) = self.meaning(expression)? else {
            return self.refuse("`assigns` lists what can be assigned to");
        };
        let (count, bytes) = (Formula::number(1), self.size(ty)?);
        Ok(Span {
            start,
            count,
            bytes,
            element: ty,
        })
    }

    fn span_of(
        &mut self,
        expression: &'a Expression,
        parts: Option<(&'a Expression, &'a Syntax)>,
    ) -> Lowered<Span> {
        let (pointer, first, count) = match parts {
            Some((pointer, Syntax::Binary("..", first, last))) => {
                let (first, end) = (self.number(first)?, self.number(last)?.plus(1));
                (pointer, first.clone(), end.with(Binary::Subtract, &first))
            }
            _ => (expression, Formula::number(0), Formula::number(1)),
        };
        let (pointer, ty, _) = self.elements(pointer)?;
        let bytes = self.size(ty)?;
        let start = pointer.advance(&first, bytes);
        Ok(Span {
            start,
            count,
            bytes,
            element: ty,
        })
    }

    fn separated(&mut self, arguments: &'a [Expression]) -> Lowered<Formula> {
        let spans = arguments.iter().map(|argument| self.span(argument));
        let spans = spans.collect::<Lowered<Vec<Span>>>()?;
        let has_bytes = |span: &Span| Formula::number(0).with(Binary::Less, &span.count);
        let reaches = |span: &Span, other: &Span| {
            let length = span
                .count
                .with(Binary::Multiply, &Formula::number(span.bytes));
            distance(&other.start, &span.start).with(Binary::Less, &length)
        };
        let mut all = Formula::truth(true);
        for (index, a) in spans.iter().enumerate() {
            for b in &spans[..index] {
                let may_meet =
                    same_object(&a.start, &b.start).and(&has_bytes(a).and(&has_bytes(b)));
                all = all.and(&may_meet.and(&reaches(a, b).and(&reaches(b, a))).negated());
            }
        }
        Ok(all)
    }
}
