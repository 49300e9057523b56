//! What each kind of cell does with its nets.

use anyhow::bail;
use vouch_circuits::Lit;
use vouch_source::printable;

use super::super::netlist::{Bit, Cell};
use super::{Driver, Logic, Net};

impl<'a> Logic<'a> {
    pub(super) fn add_cell(&mut self, cell: &'a Cell) -> anyhow::Result<()> {
        if matches!(cell.kind.as_str(), "$dff" | "$adff" | "$aldff" | "$dffsr") {
            let edge = self.control(cell, "CLK", 0)?;
            self.clocked.push((edge, cell));
        }
        match cell.kind.as_str() {
            "$_BUF_" | "$_NOT_" | "$_AND_" | "$_OR_" | "$_XOR_" | "$_XNOR_" | "$_MUX_" => {
                self.add_gate(cell)
            }
            "$ff" | "$dff" | "$adff" | "$aldff" | "$dffsr" | "$dlatch" | "$adlatch" => {
                (0..cell.port("Q").len()).try_for_each(|bit| self.add_register(cell, bit))
            }
            "$anyseq" | "$anyconst" | "$initstate" => {
                (cell.port("Y").iter()).try_for_each(|&bit| {
                    let name = self.name(bit);
                    let signal = match cell.kind.as_str() {
                        "$anyseq" => self.graph.free(name),
                        "$anyconst" => self.graph.latch(name, None),
                        _ => self.first_step(),
                    };
                    self.drive(bit, Driver::Built(signal))
                })
            }
            "$check" if cell.port("TRG").len() == 1 => {
                let edge = self.control(cell, "TRG", 0)?;
                self.clocked.push((edge, cell));
                Ok(())
            }
            "$print" | "$scopeinfo" => Ok(()),
            _ if cell.flavour().is_some() => Ok(()),
            kind if kind.starts_with("$mem") => bail!(
                "only one clock edge is modelled, but the memory {} is written on several, or with none",
                printable(&cell.parameter("MEMID").replace('\\', ""))
            ),
            kind if kind.starts_with('$') => {
                bail!("{}{} is not modelled", printable(kind), cell.at())
            }
            module => bail!(
                "the module {} is a black box; give its source",
                printable(module)
            ),
        }
    }

    fn add_gate(&mut self, cell: &Cell) -> anyhow::Result<()> {
        let a = self.input(cell, "A", 0)?;
        let mut port = |name| self.input(cell, name, 0);
        let mux = match cell.kind.as_str() {
            "$_BUF_" => [a, Lit::TRUE, Lit::FALSE],
            "$_NOT_" => [a, Lit::FALSE, Lit::TRUE],
            "$_AND_" => [a, port("B")?, Lit::FALSE],
            "$_OR_" => [a, Lit::TRUE, port("B")?],
            "$_XOR_" => port("B").map(|b| [a, !b, b])?,
            "$_XNOR_" => port("B").map(|b| [a, b, !b])?,
            _ => [port("S")?, port("B")?, a],
        };
        (cell.port("Y").iter()).try_for_each(|&bit| self.drive(bit, Driver::Mux(mux)))
    }

    /// An asynchronous load shows in the same step, and still holds at the clock edge that ends it.
    fn add_register(&mut self, cell: &Cell, bit: usize) -> anyhow::Result<()> {
        let (output, data) = (cell.port("Q")[bit], self.input(cell, "D", bit)?);
        let is_level_sensitive = cell.kind.ends_with("latch");
        // Each is a condition and a value, and overrides those before it.
        let mut loads = Vec::new();
        if is_level_sensitive {
            loads.push((self.control(cell, "EN", 0)?, data));
        }
        match cell.kind.as_str() {
            "$adff" | "$adlatch" => {
                let digit = cell.parameter("ARST_VALUE").bytes().nth_back(bit);
                let value = self.net(Bit::Constant(digit.map_or('x', char::from)));
                loads.push((self.control(cell, "ARST", 0)?, value));
            }
            "$aldff" => loads.push((
                self.control(cell, "ALOAD", 0)?,
                self.input(cell, "AD", bit)?,
            )),
            "$dffsr" => {
                loads.push((self.control(cell, "SET", bit)?, Lit::TRUE));
                loads.push((self.control(cell, "CLR", bit)?, Lit::FALSE));
            }
            _ => {}
        }
        let loaded = |logic: &mut Self, net| {
            let load = |net, &(when, value)| logic.new_net(Driver::Mux([when, value, net]));
            loads.iter().fold(net, load)
        };
        let is_sample = cell.attributes.vouch_sample.is_some() && !is_level_sensitive;
        let stored = if is_sample {
            data
        } else {
            let initial = output.net().and_then(|net| self.initial.get(&net).copied());
            let latch = self.graph.latch(self.name(output), initial);
            let stored = self.new_net(Driver::Built(latch));
            let next = loaded(self, if is_level_sensitive { stored } else { data });
            self.latches.push((latch, next));
            stored
        };
        let seen = loaded(self, stored);
        self.drive(output, Driver::Mux([seen, Lit::TRUE, Lit::FALSE]))
    }

    /// An input that has a polarity, as a net that is 1 when it is active.
    fn control(&mut self, cell: &Cell, port: &str, bit: usize) -> anyhow::Result<Net> {
        let is_active_low = cell.parameter(&format!("{port}_POLARITY")).ends_with('0');
        Ok(self.input(cell, port, bit)? ^ is_active_low)
    }
}
