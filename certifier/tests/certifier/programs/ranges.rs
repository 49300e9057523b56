//! Facts about all indices of an array: their ghosts, and the instances that a proof assumes.

use vouch_test_kit::rngs;

use super::c::{program, twins};
use super::examples::expect;

const FILL: &str = "unsigned char a[100000]; int main() { unsigned i, j;
    for (i = 0; i < 100000; i++) a[i] = 7;
    for (j = 0; j < 100000; j++) assert(a[j] == 7); }";

const ITEMS: [&str; 7] = [
    "at main:3",
    "fact (=> (<u $k main::i) (= (load 8 (advance (address a) $k)) 7))",
    "fact (<=u main::i 100000)",
    "at main:4",
    "fact (=> (<u $k 100000) (= (load 8 (advance (address a) $k)) 7))",
    "instance $k main::j",
    "instance $k (+ $k 1)",
];

fn evidence(items: &[impl AsRef<str>]) -> String {
    let items = Vec::from_iter(items.iter().map(AsRef::as_ref));
    format!("invariants forall $k 32\n{}", items.join("\n"))
}

#[test]
fn a_fact_is_established_for_every_index() {
    for (wrong, failure) in [
        ("a[i] = i == 777 ? 8 : 7", "Invalid Consecution"),
        ("a[i] = 7, a[i / 2] = 0", "Invalid Consecution"),
    ] {
        twins(FILL, ["a[i] = 7", wrong], &evidence(&ITEMS), failure);
    }
    let skips_one = ["i = 0", "i = 1"];
    twins(FILL, skips_one, &evidence(&ITEMS), "Invalid Initiation");
}

#[test]
fn a_fact_is_assumed_only_for_its_instances() {
    expect(&program(FILL), &evidence(&ITEMS[..6]), "Valid");
    expect(&program(FILL), &evidence(&ITEMS[..5]), "Invalid Safety");
}

#[test]
fn equal_factors_give_equal_products_and_other_factors_need_not() {
    let text = "unsigned a[50000]; int main() { unsigned i;
        for (i = 0; i < 50000; i++) a[i] = i * i; }";
    let fact = "fact (=> (<u $k main::i) (= (load 32 (advance (address a) (* 4 $k))) (* $k $k)))";
    let evidence = evidence(&["at main:3", "fact (<=u main::i 50000)", fact]);
    for wrong in ["i * (i | 4096)", "i * a[0]"] {
        twins(text, ["i * i", wrong], &evidence, "Invalid Consecution");
    }
}

#[test]
fn a_ghost_has_no_value_of_its_own() {
    for fact in ["(= $k 0)", "(= $k main::i)", "(!= $k 12345)"] {
        let items = ["at main:3", &format!("fact {fact}")];
        expect(&program(FILL), &evidence(&items), "Invalid Initiation");
    }
}

#[test]
fn an_instance_is_of_a_ghost_and_has_its_width() {
    let program = program(FILL);
    for (items, cause) in [
        (
            "at main:4 instance main::i main::j",
            "an instance is a name",
        ),
        ("at main:4 instance $k 1:8", "an instance is a name"),
        ("instance $k main::j", "an instance must follow"),
        ("forall $m 0", "a width is from 1 to 128"),
    ] {
        expect(&program, &evidence(&[items]), &format!("line 3: {cause}"));
    }
}

#[test]
fn no_mutant_of_the_evidence_proves_a_broken_twin() {
    let words = ["$k", "main::i", "main::j", "100000", "777", "7", "(+ $k 1)"];
    let broken = [
        ["a[i] = 7", "a[i] = i == 777 ? 8 : 7"],
        ["i = 0", "i = 1"],
        ["i < 100000", "i < 99999"],
    ];
    let broken = broken.map(|[right, wrong]| program(&FILL.replace(right, wrong)));
    for mut rng in rngs(150) {
        let mut items = ITEMS.map(str::to_owned).to_vec();
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(1..items.len());
            let [old, new] = [(); 2].map(|()| rng.choice(words).unwrap());
            match rng.u8(..4) {
                0 => items.insert(at, format!("instance $k (+ main::i {new})")),
                1 => items.insert(at, format!("fact (= $k {new})")),
                _ => items[at] = items[at].replace(&format!(" {old})"), &format!(" {new})")),
            }
        }
        let text = format!("vouch-program 1\n{}", evidence(&items));
        let twin = rng.choice(&broken).unwrap();
        if let Ok(mutant) = super::Evidence::parse(text.as_bytes(), twin) {
            let verdict = super::certify(twin, &mutant).verdict;
            assert_eq!(verdict, vouch_certifier::Verdict::Invalid, "{text}");
        }
    }
}
