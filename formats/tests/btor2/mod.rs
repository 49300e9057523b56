//! BTOR2: reading, the two meanings of a model, and counterexamples.

mod agreement;
mod nested;
mod reading;

use vouch_circuits::{Circuit, PropertyId, Section};
use vouch_evidence::circuits::Trace;
use vouch_evidence::words::Counterexample;
use vouch_words::{Model, Run};

const COUNTER: &str = include_str!("../../../tests/data/btor2/counter.btor2");
const LASSO: &str = include_str!("../../../tests/data/btor2/lasso.btor2");
/// One input and one state of each kind.
const MIXED: &str = "1 sort bitvec 1\n2 sort bitvec 2\n3 sort array 1 2\n4 zero 2
5 state 2 free\n6 input 2 in\n7 state 3 mem\n8 next 3 7 7\n9 state 2 once\n10 init 2 9 4
11 state 1\n12 next 1 11 -11\n13 uext 1 11 0 alias\n14 input 1\n15 output 14 out\n";

fn model(text: &str) -> Model {
    Model::parse(text.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn circuit(text: &str) -> Circuit {
    model(text).to_circuit().unwrap()
}

fn written(model: &Model, trace: &Trace) -> String {
    let mut text = Vec::new();
    vouch_evidence::words::write_trace(model, trace, &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

fn in_aiger(trace: &Trace) -> String {
    let mut text = Vec::new();
    trace.write(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

fn names(circuit: &Circuit, section: Section) -> String {
    let names: Vec<_> = (0..)
        .map_while(|index| circuit.name(section, index))
        .collect();
    names.join(" ")
}

/// Stored proofs depend on this order.
#[test]
fn inputs_and_latches_are_where_the_manual_says() {
    let circuit = circuit(MIXED);
    assert_eq!(
        names(&circuit, Section::Input),
        "in[0] in[1] input14 free[0] free[1] next:once[0] next:once[1]"
    );
    assert_eq!(
        names(&circuit, Section::Latch),
        "mem[0][0] mem[0][1] mem[1][0] mem[1][1] once[0] once[1] alias"
    );
    assert_eq!(circuit.latches[5].next, circuit.input_lit(6));
    assert_eq!(circuit.latches[3].reset, circuit.latch_lit(3));
    assert_eq!(circuit.properties().count(), 0, "an output is no property");
}

#[test]
fn conditions_keep_their_order_and_names() {
    let circuit = circuit(&format!(
        "{LASSO}12 bad 2 first\n13 bad -4\n14 bad 8 third\n15 constraint 8 kept\n"
    ));
    let [press, lamp, noise] = [
        circuit.input_lit(0),
        circuit.latch_lit(0),
        circuit.latch_lit(1),
    ];
    assert_eq!(circuit.bads, [press, !lamp, noise]);
    assert_eq!(circuit.justice, [[lamp, noise]]);
    assert_eq!(
        (circuit.fairness[0], circuit.constraints[0]),
        (!press, noise)
    );
    assert_eq!(circuit.find_property("third"), Ok(PropertyId::Bad(2)));
    assert_eq!(circuit.find_property("settles"), Ok(PropertyId::Justice(0)));
    assert_eq!(names(&circuit, Section::Constraint), "kept");
}

#[test]
fn counterexamples_translate_both_ways() {
    let model = model(MIXED);
    let aiger = "1\nb0\nxx01xx1\n1000110\n01111xx\n.\n";
    let btor2 = "sat\nb0\n#0\n0 10 free#0\n1 [1] 10 mem#0\n3 1 alias#0\n@0\n0 01 in@0\n1 0
#1\n0 11 free#1\n2 01 once#1\n@1\n0 10 in@1\n1 1\n.\n";
    let mut trace = Trace::parse(aiger.as_bytes(), &circuit(MIXED))
        .unwrap()
        .remove(0);
    assert_eq!(written(&model, &trace), btor2);
    assert_eq!(
        vouch_evidence::words::read_trace(&model, btor2.as_bytes()).unwrap(),
        trace
    );

    let filled =
        vouch_evidence::words::read_trace(&model, b"sat\nb0\n#0\n1 [0] 01\n1 [*] 10\n@0\n.\n");
    assert_eq!(in_aiger(&filled.unwrap()), "1\nb0\n1001xxx\nxxxxxxx\n.\n");
    let error = vouch_evidence::words::read_trace(&model, b"sat\nb0\n@0\n0 1\n.\n").unwrap_err();
    assert_eq!(
        error.to_string(),
        "line 4: the value has 1 bits, but input 0 is bitvec 2"
    );
    trace.initial.pop();
    assert!(vouch_evidence::words::write_trace(&model, &trace, Vec::new()).is_err());
}

#[test]
fn a_lasso_also_closes_in_the_circuit() {
    let trace = vouch_evidence::words::read_trace(
        &model(LASSO),
        b"sat\nj0\n@0\n0 1\n#1\n1 0\n@1\n0 1\n.\n",
    );
    assert_eq!(in_aiger(&trace.unwrap()), "1\nj0\nxx\n10\n11\n.\n");
}

/// Each row is an operator, its operands and its result, worked out from SMT-LIB's definitions.
#[test]
fn operators_give_the_standard_results() {
    let table = "not 110 001, inc 111 000, dec 000 111, neg 011 101, redand 110 0, redand 111 1, \
        redor 010 1, redxor 111 1, redxor 101 0, iff 0 0 1, implies 1 0 0, implies 0 1 1, \
        eq 101 101 1, neq 101 101 0, and 1100 1010 1000, nand 1100 1010 0111, or 1100 1010 1110, \
        nor 1100 1010 0001, xor 1100 1010 0110, xnor 1100 1010 1001, concat 10 011 10011, \
        ugt 10 01 1, ugt 01 01 0, ugte 10 01 1, ugte 01 01 1, ult 01 10 1, ult 01 01 0, \
        ulte 01 10 1, ulte 01 01 1, sgt 01 10 1, sgt 01 01 0, sgte 01 10 1, sgte 01 01 1, \
        slt 10 01 1, slt 01 01 0, slte 10 01 1, slte 01 01 1, ite 1 01 10 01, \
        sll 011 001 110, sll 111 011 000, srl 110 001 011, sra 100 001 110, sra 100 111 111, \
        rol 100 001 001, rol 110 100 101, ror 001 001 100, ror 110 111 011, \
        add 110 011 001, sub 001 011 110, mul 011 011 001, udiv 111 010 011, urem 111 011 001, \
        sdiv 1001 0010 1101, srem 1001 0011 1111, smod 1001 0011 0010, smod 0111 1101 1110, \
        smod 1010 0011 0000, sdiv 100 111 100, udiv 010 000 111, urem 010 000 010, \
        sdiv 010 000 111, sdiv 110 000 001, srem 110 000 110, smod 110 000 110, \
        uaddo 111 001 1, uaddo 011 001 0, saddo 011 001 1, saddo 111 001 0, usubo 000 001 1, \
        usubo 100 001 0, ssubo 100 001 1, ssubo 000 001 0, umulo 111 111 1, umulo 010 010 0, \
        smulo 010 010 1, smulo 110 010 0, sdivo 100 111 1, sdivo 100 000 0, udivo 100 111 0";
    let one_step = Counterexample::parse(b"sat\nb0\n@0\n.\n").unwrap();
    for row in table.split(", ") {
        let fields: Vec<&str> = row.split(' ').collect();
        let mut text: String = (1..=5)
            .map(|width| format!("{width} sort bitvec {width}\n"))
            .collect();
        for (id, digits) in (10..).zip(&fields[1..]) {
            text += &format!("{id} const {} {digits}\n", digits.len());
        }
        let (expected, width) = (8 + fields.len(), fields[fields.len() - 1].len());
        let operands: String = (10..expected).map(|id| format!(" {id}")).collect();
        text += &format!(
            "20 {} {width}{operands}\n21 eq 1 20 {expected}\n22 bad 21\n23 bad -21\n",
            fields[0]
        );
        assert_eq!(
            circuit(&text)
                .bads
                .iter()
                .map(|bad| bad.code())
                .collect::<Vec<_>>(),
            [1, 0],
            "{row}"
        );
        let model = model(&text);
        let run = Run::start(&model, &one_step[0].frames).unwrap();
        assert_eq!(run.conditions(Section::Bad), [[true], [false]], "{row}");
    }
}

#[test]
fn logic_is_shared_and_folded() {
    let text = "1 sort bitvec 1\n2 sort bitvec 8\n3 input 2\n4 input 2\n5 mul 2 3 4\n6 mul 2 4 3\n7 neq 1 5 6\n8 bad 7\n";
    let commuted = circuit(text);
    assert_eq!((commuted.bads[0].code(), commuted.gates.len()), (0, 0));

    // A write port takes a multiplexer for each bit, and a decoder.
    let port = "1 sort bitvec 1\n2 sort bitvec 4\n3 sort array 2 2\n4 input 1\n5 input 2\n6 input 2
7 state 3\n8 write 3 7 5 6\n9 ite 3 4 8 7\n10 next 3 7 9\n";
    assert_eq!(circuit(port).gates.len(), 3 * 64 + 30);
}

/// Yosys describes a ROM as a chain of writes, each of which is an array of its own.
#[test]
fn a_long_chain_of_writes_is_cheap() {
    let mut text = "1 sort bitvec 14\n2 sort array 1 1\n3 state 2 rom\n5 state 2\n".to_owned();
    for address in 0..1 << 14 {
        let id = 6 + 2 * address;
        text += &format!(
            "{id} constd 1 {address}\n{} write 2 {} {id} -{id}\n",
            id + 1,
            id - 1
        );
    }
    text += &format!("4 init 2 3 {}\n", 5 + (2 << 14));
    let circuit = circuit(&text);
    let resets = circuit.latches[14 * 5..][..4]
        .iter()
        .map(|latch| latch.reset.code());
    assert_eq!(resets.collect::<Vec<_>>(), [0, 1, 0, 1]);
    let trace =
        Counterexample::parse(b"sat\n#0\n0 [00000000000101] 11111111111010\n@0\n.\n").unwrap();
    assert_eq!(
        Run::start(&model(&text), &trace[0].frames)
            .unwrap()
            .contradiction(),
        None
    );
}
