//! Checking a program as a circuit.
