//! Certifies evidence about programs. It can be audited apart from the part for circuits.
