//! Races Vouch against other model checkers.
