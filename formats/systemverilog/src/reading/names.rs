//! The design's names for the netlist's nets and cells.

use std::collections::HashMap;
use std::fmt;

use super::netlist::{Bit, Netlist, Wire};

/// A wire, or one bit of it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name {
    pub wire: String,
    pub index: Option<i64>,
}

impl Name {
    pub fn scalar(wire: impl Into<String>) -> Name {
        let wire = wire.into();
        Name { wire, index: None }
    }

    pub fn of(name: &str, wire: &Wire, bit: usize) -> Name {
        Name {
            wire: name.to_owned(),
            index: wire.index(bit),
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.wire)?;
        self.index.map_or(Ok(()), |index| write!(f, "[{index}]"))
    }
}

/// For each net that has names, the declared register or else the one nearest the top.
pub fn of_nets(netlist: &Netlist) -> HashMap<usize, Name> {
    let (hidden, mut wires): (Vec<_>, Vec<_>) = (netlist.wires.iter())
        .map(|(name, wire)| (name.clone(), wire))
        .partition(|(name, _)| name.starts_with('$'));
    let (mut past_names, past_wires): (Vec<String>, Vec<&Wire>) = (hidden.iter())
        .filter_map(|(name, wire)| Some((of_past(name)?, *wire)))
        .unzip();
    number_copies(&mut past_names);
    wires.extend(past_names.into_iter().zip(past_wires));
    wires.sort_by_key(|(name, wire)| {
        let is_alias = wire.attributes.vouch_register.is_none();
        (is_alias, name.matches('.').count())
    });
    let mut names = HashMap::new();
    for (name, wire) in wires {
        for (bit, net) in wire.bits.iter().enumerate() {
            if let Bit::Net(net) = net {
                names
                    .entry(*net)
                    .or_insert_with(|| Name::of(&name, wire, bit));
            }
        }
    }
    names
}

/// Splits `$flatten\core.\alu.$assert$...` into `core.alu.` and `assert$...`. The names that the
/// design gives do not split.
pub fn split_generated(name: &str) -> Option<(String, &str)> {
    match name.strip_prefix("$flatten") {
        Some(inside) => {
            let (path, local) = inside.split_once(".$")?;
            Some((path.replace('\\', "") + ".", local))
        }
        None => Some((String::new(), name.strip_prefix('$')?)),
    }
}

/// Tells equal names apart by appending `#1`, `#2` and so on.
pub fn number_copies(names: &mut [String]) {
    let mut counts: HashMap<String, usize> = HashMap::new();
    for name in names.iter() {
        *counts.entry(name.clone()).or_default() += 1;
    }
    counts.retain(|_, count| *count > 1);
    for name in names.iter_mut().rev() {
        if let Some(count) = counts.get_mut(name.as_str()) {
            *name = format!("{name}#{count}");
            *count -= 1;
        }
    }
}

/// `$past@42` for a register of the `$past` on line 42, which Yosys calls `$past$fifo.sv:42$7$0`.
fn of_past(name: &str) -> Option<String> {
    let (path, local) = split_generated(name)?;
    let (_, after_file) = local.strip_prefix("past$")?.rsplit_once(':')?;
    let (line, _) = after_file.split_once('$')?;
    Some(format!("{path}$past@{line}"))
}
