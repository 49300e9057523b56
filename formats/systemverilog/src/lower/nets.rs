//! What several continuous drivers, or none, make of a net (6.6).

use vouch_words::Operand;

use super::rules::Treatment;
use super::ticks::Obligation;
use crate::Verb;
use crate::graph::{Graph, TRUE};
use crate::tree::{Net, Refusal, Title};

/// What one continuous assignment gives some bits.
#[derive(Clone, Copy)]
pub struct Drive {
    pub value: Operand,
    /// The bits that are `z`, and whose `value` means nothing.
    pub floats: Operand,
}

/// Two drivers of a plain wire. They are refused if they differ and neither ever lets go.
pub struct Rivals {
    pub drives: [Drive; 2],
    pub refusal: Refusal,
}

impl Rivals {
    /// The assertion that no bit has both drivers at once.
    pub fn never_both(&self, graph: &mut Graph) -> Obligation<'static> {
        static TITLE: Title = Title {
            verb: Verb::Assert,
            label: None,
        };
        let [a, b] = self.drives;
        let both = graph.and(!a.floats, !b.floats);
        Obligation {
            title: &TITLE,
            instance: "$contention.",
            place: self.refusal.place,
            tick: None,
            is_reached: TRUE,
            holds: !graph.any(both),
            is_eventual: false,
            temporal: None,
            treatment: Treatment::of(Verb::Assert),
        }
    }
}

/// Drivers that disagree give `x`.
pub fn resolve(graph: &mut Graph, net: Net, a: Drive, b: Drive) -> Drive {
    let of_both = match net {
        Net::And => graph.and(a.value, b.value),
        Net::Or => graph.or(a.value, b.value),
        _ => {
            let differences = graph.xor(a.value, b.value);
            graph.unknown_under(differences, a.value)
        }
    };
    let unless_a_floats = graph.blend(b.floats, a.value, of_both);
    Drive {
        value: graph.blend(a.floats, b.value, unless_a_floats),
        floats: graph.and(a.floats, b.floats),
    }
}

/// With the net's own pull or supply.
pub fn pull(graph: &mut Graph, net: Net, drive: Drive) -> Drive {
    let none = graph.constant_like(0_u8, drive.value);
    let value = match net {
        Net::PullDown => graph.and(drive.value, !drive.floats),
        Net::PullUp => graph.or(drive.value, drive.floats),
        Net::Ground => none,
        Net::Supply => !none,
        Net::Wire | Net::And | Net::Or => return drive,
    };
    Drive {
        value,
        floats: none,
    }
}
