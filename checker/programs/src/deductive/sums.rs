//! `\sum` and `\numof`. Z3 does no induction, so it is given theorems about them.

use vouch_acsl::{Binary, Cell, Formula, Node};

use super::Modelled;
use super::formulas::{Place, Translator, read};
use super::script::ARRAY;

impl Translator<'_, '_> {
    pub fn sum(&mut self, variable: usize, [from, to, term]: &[Formula; 3]) -> Modelled<String> {
        if self.within.is_some() {
            return Err("a sum in a recursive function");
        }
        let (from, to) = (self.text(from)?, self.text(to)?);
        let counted = match term.node() {
            Node::IfThenElse([condition, yes, no])
                if (yes, no) == (&Formula::number(1), &Formula::number(0)) =>
            {
                Some(condition)
            }
            _ => None,
        };
        if let Some(Node::Binary(Binary::Equal, a, b)) = counted.map(Formula::node) {
            for (element, value) in [(a, b), (b, a)] {
                if let Node::Load(address, cell, time) = element.node()
                    && let Node::Advance(first, index, bytes) = address.node()
                    && (index.node(), *bytes * 8) == (&Node::Bound(variable), cell.bits.into())
                    && !first.mentions(variable)
                    && !value.mentions(variable)
                {
                    let Place {
                        array,
                        start,
                        distance,
                    } = self.place(first, *cell, *time)?;
                    let [from, to] = [from, to].map(|end| format!("(+ {start} {distance} {end})"));
                    return Ok(format!(
                        "({} {array} {} {from} {to})",
                        self.occurrences(*cell),
                        self.text(value)?
                    ));
                }
            }
        }
        let outer = self.bound.iter().filter(|&&it| term.mentions(it));
        let outer: Vec<(String, &str)> = outer.map(|&it| (self.name(it), "Int")).collect();
        let (index, term) = self.binding(variable, term)?;
        let key = format!("sum over {index} with {outer:?} of {term}");
        let sum = (self.deduction.script).once(&key, |sum| {
            theorems(sum, &outer, &index, &term, counted.is_some())
        });
        let outer: String = outer.iter().map(|it| format!(" {}", it.0)).collect();
        Ok(format!("({sum}{outer} {from} {to})"))
    }

    /// The function for how often a value is in a range of an array. A store changes that only by
    /// the value that it overwrites and the one that it writes.
    fn occurrences(&mut self, cell: Cell) -> String {
        let one_if = |stored: &str| format!("(ite (= {} v) 1 0)", read(cell, stored.to_owned()));
        let (old, new) = (one_if("(select c k)"), one_if("x"));
        self.deduction.script.once(&format!("occurrences of {cell:?}"), |count| {
            let parameters = [("c".to_owned(), ARRAY), ("v".to_owned(), "Int")];
            let after = format!("({count} (store c k x) v from to)");
            theorems(count, &parameters, "k", &old, true)
                + &format!(
                    "\n(assert (forall ((c {ARRAY}) (k Int) (x Int) (v Int) (from Int) (to Int)) (! \
                     (= {after} (+ ({count} c v from to) (ite (and (<= from k) (< k to)) (- {new} {old}) 0))) \
                     :pattern ({after}))))"
                )
        })
    }
}

/// Declares the sum of `term` over `index`. Its patterns only relate sums that are mentioned already.
fn theorems(
    name: &str,
    parameters: &[(String, &str)],
    index: &str,
    term: &str,
    is_count: bool,
) -> String {
    let list = |show: fn(&str, &str) -> String| -> String {
        parameters
            .iter()
            .map(|(name, sort)| show(name, sort))
            .collect()
    };
    let (sorts, names) = (
        list(|_, sort| format!("{sort} ")),
        list(|name, _| format!("{name} ")),
    );
    let variables = list(|name, sort| format!("({name} {sort}) ")) + "(from Int) (to Int)";
    let (whole, shorter) = (
        format!("({name} {names}from to)"),
        format!("({name} {names}from {index})"),
    );
    let limits = match is_count {
        true => format!("(<= 0 {whole} (- to from))"),
        false => "true".to_owned(),
    };
    format!(
        "(declare-fun {name} ({sorts}Int Int) Int)\n\
         (assert (forall ({variables}) (! (ite (<= to from) (= {whole} 0) {limits}) :pattern ({whole}))))\n\
         (assert (forall ({variables} ({index} Int)) (! (=> (and (<= from {index}) (= to (+ {index} 1))) \
         (= {whole} (+ {shorter} {term}))) :pattern ({whole} {shorter}))))"
    )
}
