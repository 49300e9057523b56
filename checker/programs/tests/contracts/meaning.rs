//! Each program is right with the first of its alternatives, and wrong with the second.

use vouch_program_engines::{Engine, Record, deductive};
use vouch_programs::Target;
use vouch_runtime::{Monitor, Reason};

use super::Annotated;
use crate::harness::{settings, twins};

const WORK: u64 = 3_000_000_000;

/// Deduction proves these.
pub const DEDUCED: &[&str] = &[
    // Arithmetic is mathematical in a clause, and wraps in the code.
    r"/*@ requires x < «2147483647¦2147483648»; ensures \result == x + 1; */ int f(int x) { return x + 1; }",
    r"/*@ ensures \result == «(unsigned)(x - 1)¦x - 1»; */ unsigned f(unsigned x) { return x - 1; }",
    r"/*@ requires x > «-2147483648¦-2147483649»; ensures \result == \abs(x); */
      int f(int x) { return x < 0 ? -x : x; }",
    r"/*@ ensures \result == «x / 2¦x >> 1»; */ int f(int x) { return x / 2; }",
    r"/*@ ensures \result == (x «^¦&» y); */ int f(int x, int y) { return x ^ y; }",
    // A parameter is what the caller passed.
    r"/*@ requires 0 <= x <= 9; ensures \result == x + «1¦0»; */ int f(int x) { x++; return x; }",
    r"/*@ requires 0 <= x <= 9; ensures \result == x + «1¦0»; */ int f(int x) { int *p = &x; ++*p; return x; }",
    // Pointers may be null, the same, overlapping, or read-only.
    r"/*@ requires \valid(p) «¦&& \true || p == \null»; ensures *p == 1; */ void f(int *p) { *p = 1; }",
    r"/*@ requires p == \null || \valid(p); */ void f(int *p) { if («p¦1») *p = 1; }",
    r"/*@ requires n >= 0 && \valid(a + (0..n-1)); ensures «n > 0 ==> ¦» \result == 1; */
      int f(int *a, int n) { return a != 0; }",
    r"/*@ requires \valid(p) && \valid(q) «&& \separated(p, q)¦»; ensures *p == 1; */
      void f(int *p, int *q) { *p = 1; *q = 2; }",
    r"/*@ requires \valid(p) && \valid(q); ensures *p == \old(*q) && *q == «\old(*p)¦\old(*q)»; */
      void f(int *p, int *q) { int t = *p; *p = *q; *q = t; }",
    r"/*@ requires \valid(p + (0..1)) && \valid(q) && «\separated(p + (0..1), q)¦p != q»; ensures p[1] == 1; */
      void f(int *p, int *q) { p[1] = 1; *q = 2; }",
    r"/*@ requires «\valid¦\valid_read»(p); */ void f(int *p) { *p = 1; }",
    r"/*@ requires \valid(p + (-1..0)); ensures \result == p[-1]; */ int f(int *p) { return p[«-1¦-2»]; }",
    r"struct pair { int x, y; };
      /*@ requires \valid(p); ensures p->x == \old(p->«y¦x»); */ void f(struct pair *p) { p->x = p->y; }",
    // A `_Bool` is a number.
    r"/*@ requires \valid(b) «&& 0 <= n <= 1¦»; ensures *b == n; */ void f(_Bool *b, int n) { *b = n; }",
    r"/*@ «requires 0 <= n <= 1;¦» ensures (_Bool)n == n; */ void f(int n) {}",
    // Globals have any values, and an argument may point at one.
    r"int g = 1; /*@ «requires g == 1;¦» ensures \result == 1; */ int f(void) { return g; }",
    r"int g[2]; /*@ ensures \result == «g[1] ¦0»; */ int f(void) { return g[1]; }",
    r"«static¦» int g; /*@ requires \valid(p); ensures g == \old(g); */ void f(int *p) { *p = 1; }",
    r"int g; /*@ requires \valid(p) «&& \separated(p, &g)¦»; ensures g == \old(g); */ void f(int *p) { *p = 1; }",
    r"/*@ ensures \result == 1; */ int f(void) { static «const¦» int once = 1; return once; }",
    r"«const¦» int *const p = («const¦» int[]){ 1 }; /*@ ensures \result == 1; */ int f(void) { return *p; }",
    // Callers establish preconditions, and a prototype may name the parameters otherwise.
    r"/*@ requires a > 0; ensures \result > 0; */ int f(int a); int f(int b) { return b; }
      int main(void) { return f(«1¦0»); }",
    r"/*@ requires \valid(a + (0..n-1)); */ void f(int *a, int n) {} int main(void) { int a[3]; f(a, «3¦4»); }",
    r"/*@ ensures \result == 0; */ int main(void) { return «0¦1»; }",
    r"void f(int x) { if (x > 0) { /*@ assert x >= «1¦2»; */ } }",
    r"/*@ behavior up: assumes x >= 0; ensures \result == 1; behavior down: assumes x «<¦<=» 0; ensures \result <= 1;
          complete behaviors; disjoint behaviors; */ int f(int x) { return x >= 0; }",
    // Invariants are checked before the loop and after each iteration.
    r"/*@ requires n >= 0; ensures \result == n; */
      int f(int n) { int i = 0; /*@ loop invariant «0¦1» <= i <= n; */ while (i < n) i++; return i; }",
    r"/*@ requires n > 0; */ void f(int n) { int i = 0; /*@ loop invariant 0 <= i < «n¦3»; */ do i++; while (i < n); }",
    r"/*@ requires \valid(a + (0..n-1)); ensures \forall unsigned long k; k < n ==> a[k] == 7; */
      void f(unsigned char *a, unsigned long n) {
        /*@ loop invariant i <= n && \forall integer k; 0 <= k < i ==> a[k] == 7; */
        for (unsigned long i = 0; i «<¦<=» n; i++) a[i] = 7; }",
    r"/*@ requires \forall integer k; 0 <= k < n ==> a[k] >= 0; requires n > 0 && \valid_read(a + (0..n-1));
          ensures \forall integer k; 0 <= k < n ==> a[k] <= \result; ensures \exists integer k; 0 <= k < n && a[k] == \result; */
      int f(const int *a, int n) { int most = a[0];
        /*@ loop invariant 1 <= i <= n && \forall integer k; 0 <= k < i ==> a[k] <= most;
            loop invariant \exists integer k; 0 <= k < i && a[k] == most; */
        for (int i = 1; i < n; i++) if (a[i] «>¦<» most) most = a[i];
        return most; }",
    r"/*@ requires n >= 0 && \valid(a + (0..n-1)) && \valid(b + (0..n-1)) «&& \separated(a + (0..n-1), b + (0..n-1))¦»;
          ensures \forall integer k; 0 <= k < n ==> a[k] == b[k]; */
      void f(int *a, int *b, int n) {
        /*@ loop invariant 0 <= i <= n && \forall integer k; 0 <= k < i ==> a[k] == b[k]; */
        for (int i = 0; i < n; i++) a[i] = b[i]; }",
    r"/*@ requires n >= 0 && \valid(a + (0..n-1)); ensures \result == \numof(0, n - 1, \lambda integer k; a[k] > 0); */
      int f(int *a, int n) { int count = 0;
        /*@ loop invariant 0 <= i <= n && count == \numof(0, i - 1, \lambda integer k; a[k] > 0); */
        for (int i = 0; i < n; i++) if (a[i] «>¦>=» 0) count++;
        return count; }",
    r"/*@ logic integer sum(short *a, integer n) = n <= 0 ? 0 : sum(a, n - 1) + a[n - 1]; */
      /*@ requires n >= 0 && \valid(a + (0..n-1)); ensures \result == sum(a, n); */
      long f(short *a, int n) { long s = 0;
        /*@ loop invariant 0 <= i <= n && s == sum(a, i) && -32768 * i <= s <= 32767 * i; */
        for (int i = 0; i < n; i++) s «+¦-»= a[i];
        return s; }",
    r"/*@ requires \valid(a + (0..1));
          ensures \forall integer v; \numof(0, 1, \lambda integer k; a[k] == v) == \numof(0, 1, \lambda integer k; \old(a[k]) == v); */
      void f(unsigned *a) { unsigned t = a[0]; a[0] = a[1]; a[1] = «t¦a[0]»; }",
    // What a loop writes is forgotten, by whatever way it does so, and nothing else is.
    r"/*@ ensures \result == 0; */ int f(unsigned n) { int x = 0, y = 0, *p = «&y¦&x»;
        /*@ loop invariant \true; */ for (unsigned i = 0; i < n; i++) if (i == 2) *p = 1;
        return x; }",
    r"/*@ requires \valid(a + (0..9)); ensures a[9] == \old(a[9]); */ void f(int *a) {
        /*@ loop invariant 0 <= i <= 10; loop assigns i, a[0..8]; */ for (int i = 0; i < «9¦10»; i++) a[i] = 0; }",
    r"int g, h; static void set(void) { «h¦g» = 1; } /*@ ensures g == \old(g); */
      void f(unsigned n) { for (unsigned i = 0; i < n; i++) for (unsigned j = 0; j < i; j++) set(); }",
    r"/*@ ensures \result == 0; */ int f(unsigned n) { int a[2] = {0};
        while (n--) { int b[2] = {1, 1}; b[n & 1] = 2; a[«0¦1»] = b[0]; }
        return a[1]; }",
    // A name may have several definitions, and a lemma is never assumed.
    r"/*@ predicate low(integer x, integer y) = x < y; predicate low(integer x) = low(x, «5¦6»);
          lemma wrong: \forall integer x; low(x, 5); */
      /*@ requires low(x); exits \false; ensures \result < 5; */ int f(int x) { return x; }",
    // A struct may lead to a buffer.
    r"struct stack { int *data; unsigned size; };
      /*@ requires \valid(s) && s->size > «0¦-1» && \valid(s->data + (0..s->size - 1)); ensures \result == s->data[0]; */
      int f(struct stack *s) { return *s->data; }",
];

/// Deduction declines these, and bounded search proves them.
const UNROLLED: &[&str] = &[
    r"/*@ logic integer fact(integer n) = n == 0 ? 1 : n * fact(n - 1); */
      /*@ requires 0 <= n <= 4; ensures \result == fact(n); */ int f(int n) { return n ? n * f(n - 1) : «1¦0»; }",
    r"void *malloc(unsigned long); /*@ ensures \true; */ int *f(void) { int *p = malloc(4); return «p¦0»; }",
];

#[test]
fn deduction_proves_what_is_right() {
    for [text, _] in DEDUCED.iter().copied().map(twins) {
        assert_eq!(Annotated::new(&text).deduce().err(), None, "{text}");
    }
}

#[test]
fn what_is_wrong_has_a_counterexample_and_no_proof() {
    for [_, text] in DEDUCED.iter().chain(UNROLLED).copied().map(twins) {
        let annotated = Annotated::new(&text);
        assert!(annotated.fails(WORK), "{text}");
        assert!(annotated.deduce().is_err(), "{text}");
    }
}

#[test]
fn what_deduction_declines_can_be_unrolled() {
    for [text, _] in UNROLLED.iter().copied().map(twins) {
        let annotated = Annotated::new(&text);
        let obstacle = annotated.deduce().unwrap_err().target;
        assert!(
            matches!(obstacle, Target::Unmodelled(cause) if cause.contains("does not model")),
            "{text}"
        );
        let answer = annotated.search(WORK);
        assert!(answer.is_ok() && !annotated.fails(WORK), "{text}");
    }
}

#[test]
fn pointers_to_members_can_meet_one_to_their_struct_in_any_order() {
    let parameters = ["int *i", "short *s", "struct both *p"];
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [2, 0, 1]] {
        let list = order.map(|index| parameters[index]).join(", ");
        let text = format!(
            r"struct both {{ int i; short s; }};
              /*@ requires \valid(i) && \valid(s) && \valid(p) «&& \separated(s, p)¦»; ensures \result == 0; */
              int f({list}) {{ return i == &p->i && s == &p->s; }}"
        );
        let [right, wrong] = twins(&text).map(|text| Annotated::new(&text));
        assert_eq!(right.deduce().err(), None, "{list}");
        assert!(wrong.fails(WORK) && wrong.deduce().is_err(), "{list}");
    }
}

#[test]
fn what_is_undefined_or_not_covered_is_never_safe() {
    for (text, reason) in [
        (
            r"/*@ requires \valid(p); ensures p[1] == p[1]; */ void f(int *p) {}",
            "reads outside",
        ),
        (
            r"int g[2]; int main(void) { /*@ assert g[2] == 0; */ }",
            "reads outside",
        ),
        (
            r"/*@ ensures x / y == x / y; */ void f(int x, int y) {}",
            "divides by zero",
        ),
        (
            r"/*@ requires \valid(p) && \valid(*p); ensures \false; */ void f(int ***p) {}",
            "leads to pointers",
        ),
        (
            r"int *g; /*@ requires \valid(g); ensures \false; */ void f(void) {}",
            "holds a pointer",
        ),
        (
            r"/*@ logic integer up(integer n) = up(n) + 1; */ int main(void) { /*@ assert up(0) == 0; */ }",
            "calls itself",
        ),
        (
            r"int main(void) { long x = 1L << 62; /*@ assert x * x * x * x == 0; */ }",
            "too large",
        ),
    ] {
        let annotated = Annotated::new(text);
        let answer = annotated.search(WORK);
        assert!(
            matches!(&answer, Err(Reason::Unmodelled { cause, .. }) if cause.contains(reason)),
            "{text}: {answer:?}"
        );
        assert!(annotated.deduce().is_err(), "{text}");
    }
}

#[test]
fn stopped_deduction_proves_nothing() {
    let monitor = Monitor::default();
    monitor.stop();
    let annotated = Annotated::new(&twins(DEDUCED[0])[0]);
    let settings = settings(Engine::Deductive);
    let answer = deductive::prove(
        &annotated.contracts,
        &settings,
        &monitor,
        &Record::default(),
    );
    assert_eq!(answer.err(), Some(Reason::Stopped));
}
