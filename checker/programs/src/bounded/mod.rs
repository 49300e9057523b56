//! Bounded search, which finds bugs and proves programs whose loops end.
