//! When a clause has a value.

use vouch_acsl::{Binary, Formula, Node, Quantifier};

use super::Modelled;

/// A conjunction's conditions are repeated for each later part that may be undefined.
const MAX_SIZE: usize = 100_000;

/// That the formula reads within live objects and divides by no zero. In the body of a recursive
/// function, such a term has a value about which nothing is known, as ACSL says.
pub fn definedness(formula: &Formula) -> Modelled<Formula> {
    let mut parts = of_operands(formula.node())?;
    parts.extend(of_operator(formula.node()));
    let whole = (parts.iter()).fold(Formula::truth(true), |all, part| all.and(part));
    match whole.size() <= MAX_SIZE {
        true => Ok(whole),
        false => Err("a clause of this size"),
    }
}

fn of_operands(node: &Node) -> Modelled<Vec<Formula>> {
    Ok(match node {
        Node::Binary(Binary::And, a, b) => vec![definedness(a)?, under(a, b)?],
        Node::IfThenElse([condition, a, b]) => vec![
            definedness(condition)?,
            under(condition, a)?,
            under(&condition.negated(), b)?,
        ],
        Node::ForAll(quantifier) => vec![for_all(Quantifier {
            body: definedness(&quantifier.body)?,
            ..quantifier.clone()
        })],
        Node::Sum(variable, [from, to, term]) => {
            let index = Formula::new(Node::Bound(*variable));
            let is_within =
                (from.with(Binary::LessOrEqual, &index)).and(&index.with(Binary::Less, to));
            let terms = for_all(Quantifier {
                variable: *variable,
                name: String::new(),
                domain: None,
                range: None,
                body: under(&is_within, term)?,
            });
            vec![definedness(from)?, definedness(to)?, terms]
        }
        _ => return node.operands().into_iter().map(definedness).collect(),
    })
}

fn of_operator(node: &Node) -> Option<Formula> {
    Some(match node {
        Node::Load(start, cell, _) => Formula::new(Node::Valid {
            start: start.clone(),
            count: Formula::number(1),
            bytes: (cell.bits / 8).into(),
            writes: false,
        }),
        Node::Binary(Binary::Divide | Binary::Remainder, _, divisor) => divisor.is_nonzero(),
        Node::Binary(Binary::Distance, a, b) => a.with(Binary::SameObject, b),
        _ => return None,
    })
}

/// That `part` is defined if the condition holds.
fn under(condition: &Formula, part: &Formula) -> Modelled<Formula> {
    let is_defined = definedness(part)?;
    Ok(match is_defined.node() {
        Node::Truth(true) => is_defined,
        _ => condition.implies(&is_defined),
    })
}

fn for_all(quantifier: Quantifier) -> Formula {
    match quantifier.body.node() {
        Node::Truth(true) => quantifier.body,
        _ => Formula::new(Node::ForAll(quantifier)),
    }
}
