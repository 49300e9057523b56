//! Contracts in the place of their functions.

use super::Annotated;
use crate::harness::twins;

const WORK: u64 = 3_000_000_000;

/// Each is right with the first of its alternatives, and wrong with the second.
pub const MODULAR: &[&str] = &[
    // Recursion of any depth.
    r"/*@ requires n >= 0; assigns \nothing; ensures \result == n; */
      int f(int n) { return n ? f(n - 1) + «1¦(n != 3)» : 0; }",
    // The callee is held to its contract, and the caller to the precondition.
    r"/*@ assigns \nothing; ensures \result > 0; */ int g(int x) { return x > 0 ? x : «1¦0»; }
      /*@ ensures \result > 0; */ int f(int x) { return g(x); }",
    r"/*@ requires x > 0; assigns \nothing; ensures \result > 0; */ int g(int x) { return x; }
      void f(int x) { /*@ assert \true; */ if (x «>¦>=» 0) g(x); }",
    r"int a, b; /*@ assigns a; */ void g(void) { «a¦b» = 1; }
      /*@ ensures b == \old(b); */ void f(void) { g(); }",
    // What `assigns` lists may change, and nothing else does.
    r"/*@ requires \valid(p + (0..n-1)); assigns p[0..n-1]; */
      void g(char *p, unsigned n) { /*@ loop invariant i <= n; */ for (unsigned i = 0; i < n; i++) p[i] = 1; }
      /*@ requires \valid(p + (0..3)); ensures p[3] == \old(p[3]); */ void f(char *p) { g(p, «3¦4»); }",
    // A function without a definition does anything that its contract allows.
    r"/*@ requires \valid(p); assigns *p; ensures *p «>¦>=» \old(*p); */ void g(int *p);
      int main(void) { int x = 0; g(&x); /*@ assert x > 0; */ }",
    r"int a, b; /*@ assigns «a¦a, b»; */ void g(void); int main(void) { g(); /*@ assert b == 0; */ }",
];

#[test]
fn a_contract_stands_in_for_its_function() {
    for [right, wrong] in MODULAR.iter().copied().map(twins) {
        let proof = Annotated::with_all_checks(&right).deduce();
        let proof = proof.unwrap_or_else(|obstacle| panic!("{obstacle:?} in\n{right}"));
        let is_defined = !right.contains("int main");
        assert_eq!(proof.contains("by-contract"), is_defined, "{right}");
        let annotated = Annotated::with_all_checks(&wrong);
        assert!(annotated.fails(WORK), "{wrong}");
        assert!(annotated.deduce().is_err(), "{wrong}");
    }
}

#[test]
fn the_body_is_used_if_the_contract_says_too_little() {
    let text = r"/*@ assigns \nothing; */ int g(void) { return 1; }
        /*@ requires \valid(p); assigns *p; ensures n > 0 ==> *p == 1; */ void f(int *p, unsigned n) {
          /*@ loop invariant i > 0 ==> *p == 1; */ for (unsigned i = 0; i < n; i++) *p = g(); }";
    let proof = Annotated::with_all_checks(text).deduce().unwrap();
    assert!(!proof.contains("by-contract"), "{proof}");
}

#[test]
fn no_contract_hides_what_only_a_caller_can_cause() {
    for text in [
        // A read of what is not set.
        r"/*@ requires \valid(p); assigns \nothing; */ int g(int *p) { return *p; }
          int main(void) { int x; return g(&x); }",
        // A write to a constant.
        r"/*@ requires \valid_read(p); assigns *p; */ void g(char *p) { *p = 0; }
          int main(void) { static const char c = 1; g((char *)&c); }",
        // A read as another type.
        r"/*@ requires \valid(p); assigns \nothing; */ int g(int *p) { return *p; }
          int main(void) { float x = 1; return g((int *)&x); }",
        // A way out of a member.
        r"/*@ requires \valid(p + (0..2)); assigns \nothing; */ int g(int *p) { return p[2]; }
          int main(void) { struct { int a[2], b; } s = {0}; return g(s.a); }",
        // State of the callee's own.
        r"/*@ assigns \nothing; */ void g(void) { static int calls; calls = calls < 5 ? calls + 1 : 0; }
          int main(void) { g(); }",
    ] {
        let annotated = Annotated::with_all_checks(text);
        assert!(annotated.fails(WORK), "{text}");
        assert!(annotated.deduce().is_err(), "{text}");
    }
}
