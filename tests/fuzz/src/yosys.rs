//! What Yosys leaves: its log, then a line `-- netlist --`, then its netlist.

use vouch_systemverilog::reading;

use std::process::ExitStatus;

use vouch_circuits::Circuit;

use crate::circuits::check_circuit;
use reading::{Design, Log};

pub fn output(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let (log, netlist) = text.split_once("\n-- netlist --\n").unwrap_or((&text, ""));
    let log = Log::split(log);
    assert!(log.files().iter().all(|file| text.contains(file)));
    let netlist = || Ok(netlist.as_bytes().to_owned());
    let Ok(design) = Design::read(&log, ExitStatus::default(), netlist, str::to_owned) else {
        return false;
    };
    assert!(!design.warnings.concat().contains(char::is_control));
    check_circuit(&Circuit::parse(&design.aiger).unwrap());
    true
}
