//! What a proof by invariants must forget, and what its facts may say.

use std::collections::BTreeMap;

use vouch_certifier::{Options, Outcome, Verdict};
use vouch_evidence::programs::{Evidence, Invariants};
use vouch_programs::{LocationId, Operator, Program, Sort, TermId, Terms, Value, VariableId};

use super::c::{program, twins};
use super::examples::expect;
use super::script::script;

const LOOP: &str = "any b; while b; any b; end";

/// Evidence that no file can give.
fn certify(program: &Program, mut terms: Terms, fact: impl Fn(&mut Terms) -> TermId) -> Outcome {
    let facts = BTreeMap::from([(LocationId(0), vec![fact(&mut terms)])]);
    let evidence = Evidence::Invariants(Invariants::new(terms, facts));
    vouch_certifier::program::certify(program, &evidence, &Options::default())
}

#[test]
fn memory_may_hold_pointers_after_a_loop() {
    let stored = format!("set p, (address zeros); store p, p; {LOOP}; set q, (load pointer p)");
    let facts = "invariants at loop fact (= p (address zeros))";
    let kept = format!("{facts} fact (= p (load pointer p))");
    expect(
        &script(&format!("{stored}; assert (= p q)")),
        &kept,
        "Valid",
    );
    for claim in ["(same-object q null)", "(not (holds-pointer 4 p))"] {
        let program = script(&format!("{stored}; assert {claim}"));
        expect(&program, facts, "Invalid Safety");
    }
}

#[test]
fn a_leak_is_not_forgotten_with_the_heap() {
    let text = format!("calloc p, 1:32; set p, null; {LOOP}; assert (not (leaked))");
    let undecided = "Unchecked invariants cannot show that nothing leaks";
    expect(&script(&text), "invariants", undecided);
    let on_stack = text.replace("calloc", "alloca");
    expect(&script(&on_stack), "invariants", "Valid");
}

#[test]
fn an_object_may_be_on_the_heap_only_if_the_program_has_one() {
    for (verb, wanted) in [("alloca", "Valid"), ("calloc", "Invalid Safety")] {
        let text = format!("{verb} p, 1:32; {LOOP}; assert (not (on-heap p))");
        expect(&script(&text), "invariants", wanted);
    }
}

#[test]
fn a_rejection_has_the_fact_and_the_values_that_break_it() {
    let program = program("int main() { int x = 0;\n while (x > -9) x--; }");
    let certify = |avoided: i32| {
        let facts = format!("fact (<= main::x 0) fact (!= main::x {avoided})");
        let text = format!("vouch-program 1 invariants at main:3 {facts}");
        super::certify(
            &program,
            &Evidence::parse(text.as_bytes(), &program).unwrap(),
        )
    };
    let outcome = certify(-10);
    assert_eq!(outcome.verdict, Verdict::Valid);
    let names: Vec<&str> = outcome.obligations.iter().map(|it| &*it.name).collect();
    assert_eq!(names, ["Scope", "Safety", "Initiation", "Consecution"]);
    let reason = certify(-4).reason.unwrap();
    assert!(reason.starts_with("Consecution: fact 2 at"), "{reason}");
    assert!(reason.ends_with("test.c:3) with main::x = -3"), "{reason}");
}

#[test]
fn a_call_has_the_effects_of_all_calls_below_it() {
    let text = "unsigned char a[1]; int g;
        void low(unsigned n) { if (n) low(n - 1); else (void)0; }
        void middle(unsigned n) { if (n) middle(n - 1); else low(any()); }
        void high(unsigned n) { if (n) high(n - 1); else middle(any()); }
        int main() { high(any()); assert(!g && !a[0]); }";
    for effect in ["g = 1", "a[0] = 1"] {
        twins(text, ["(void)0", effect], "invariants", "Invalid Safety");
    }
}

#[test]
fn each_call_forgets_memory_anew() {
    let text = "unsigned char a[1]; void up(unsigned n) { if (n) up(n - 1); a[0]++; }
        int main() { up(any()); int before = a[0]; (void)0; assert(a[0] == before); }";
    twins(
        text,
        ["(void)0", "up(any())"],
        "invariants",
        "Invalid Safety",
    );
}

#[test]
fn a_local_has_no_old_value() {
    let text = "int f(int n) { int k = n; return n ? f(k - 1) : 0; } int main() { f(3); }";
    let program = program(text);
    for (name, wanted) in [("n", "Valid"), ("k", "Invalid Scope")] {
        let facts = format!("invariants at f:$exit fact (= (old f::{name}) (old f::{name}))");
        expect(&program, &facts, wanted);
    }
}

#[test]
fn facts_must_fit_the_program() {
    let program = script("set x, 1:8; assert (= x 1)");
    let verdict = |terms: &Terms, fact: &dyn Fn(&mut Terms) -> TermId| {
        let outcome = certify(&program, terms.clone(), fact);
        (outcome.verdict, outcome.obligations[0].result)
    };
    let (valid, invalid) = (Verdict::Valid, Verdict::Invalid);
    let reflexive = |sort| {
        move |terms: &mut Terms| {
            let first = terms.variable(VariableId(0), sort);
            terms.apply(Operator::Equal, &[first, first])
        }
    };
    let (own, right) = (&program.terms, reflexive(Sort::Bool));
    assert_eq!(verdict(own, &right), (valid, valid));
    assert_eq!(verdict(own, &reflexive(Sort::Integer)), (invalid, invalid));
    let number = |terms: &mut Terms| terms.constant(Value::bits(1, 1));
    assert_eq!(verdict(own, &number), (invalid, invalid));
    // With these terms, the statements would be those of another safe program.
    let other = script("set x, 2:8; assert (= x 2)").terms;
    for terms in [other, Terms::default()] {
        assert_eq!(verdict(&terms, &right), (invalid, invalid));
    }
}

#[test]
fn a_fact_cannot_name_an_allocated_object() {
    let program = script("calloc p, 1:32");
    for (object, wanted) in [(2, Verdict::Valid), (3, Verdict::Unchecked)] {
        let outcome = certify(&program, program.terms.clone(), |terms| {
            let pointer = terms.constant(Value::pointer(32, object, 0));
            terms.apply(Operator::IsLive, &[pointer])
        });
        assert_eq!(outcome.verdict, wanted);
        assert!(outcome.obligations.iter().all(|it| it.result == wanted));
    }
}

#[test]
fn a_call_may_return_an_object_that_its_caller_allocated() {
    let text = "int *same(int *p, unsigned n) { return n ? same(p, n - 1) : p; }
        void f(void) { int x, y, *p = same(&x, any()); assert(p != &y); if (any()) f(); }
        int main() { f(); }";
    let summary = "invariants at same:$exit fact (= same::$result (old same::p))";
    twins(text, ["p != &y", "p != &x"], summary, "Invalid Safety");
}
