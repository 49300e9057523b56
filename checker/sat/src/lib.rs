//! The SAT solver inside Vouch; internal, with no stable interface.
