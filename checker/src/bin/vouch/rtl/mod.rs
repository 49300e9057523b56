//! From SystemVerilog to AIGER, through Yosys.
