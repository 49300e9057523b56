//! Models that are as large as asked and easy to decide, so that only their size is on trial.

use std::fmt::Write;

/// An ASCII AIGER file in the making. Literals are numbered as in the file.
struct Aiger {
    inputs: usize,
    latches: usize,
    gate_count: usize,
    gates: String,
}

impl Aiger {
    fn new(inputs: usize, latches: usize) -> Aiger {
        Aiger {
            inputs,
            latches,
            gate_count: 0,
            gates: String::new(),
        }
    }

    fn input(&self, index: usize) -> usize {
        2 * (1 + index)
    }

    fn latch(&self, index: usize) -> usize {
        self.input(self.inputs + index)
    }

    fn and(&mut self, left: usize, right: usize) -> usize {
        let gate = self.latch(self.latches + self.gate_count);
        self.gate_count += 1;
        writeln!(self.gates, "{gate} {left} {right}").unwrap();
        gate
    }

    fn or(&mut self, left: usize, right: usize) -> usize {
        self.and(left ^ 1, right ^ 1) ^ 1
    }

    fn xor(&mut self, left: usize, right: usize) -> usize {
        let (either, both) = (self.or(left, right), self.and(left, right));
        self.and(either, both ^ 1)
    }

    fn tree(&mut self, mut row: Vec<usize>, join: fn(&mut Aiger, usize, usize) -> usize) -> usize {
        while row.len() > 1 {
            let pairs = row.chunks(2).map(|pair| match *pair {
                [left, right] => join(self, left, right),
                _ => pair[0],
            });
            row = pairs.collect();
        }
        row[0]
    }

    /// Ends the file with two more latches, of which input 0 lets `signal` set one. Both are
    /// never set, but nothing short of a search drops `signal` from the cone.
    fn latching(mut self, mut nexts: Vec<usize>, signal: usize, is_safe: bool) -> String {
        let [first, second] = [0, 1].map(|at| self.latch(nexts.len() + at));
        let choice = self.input(0);
        nexts.extend([self.and(signal, choice), self.and(signal, choice ^ 1)]);
        let bad = self.and(first, second ^ usize::from(!is_safe));
        self.finish(&nexts, &[bad])
    }

    fn finish(self, nexts: &[usize], bads: &[usize]) -> String {
        let (inputs, latches, gates) = (self.inputs, self.latches, self.gate_count);
        let vars = inputs + latches + gates;
        let mut text = format!("aag {vars} {inputs} {latches} 0 {gates} {}\n", bads.len());
        (0..inputs).for_each(|at| writeln!(text, "{}", self.input(at)).unwrap());
        (0..latches).for_each(|at| writeln!(text, "{} {}", self.latch(at), nexts[at]).unwrap());
        (bads.iter()).for_each(|bad| writeln!(text, "{bad}").unwrap());
        text + &self.gates
    }
}

/// The parity of products of two inputs, no two of them alike.
pub fn gates(count: usize, is_safe: bool) -> String {
    let side = count.div_ceil(4).isqrt() + 1;
    let mut aiger = Aiger::new(1 + 2 * side, 2);
    let products = (0..count.div_ceil(4)).map(|at| {
        let [left, right] = [at % side, side + at / side].map(|at| aiger.input(1 + at));
        aiger.and(left, right)
    });
    let products = products.collect();
    let parity = aiger.tree(products, Aiger::xor);
    aiger.latching(Vec::new(), parity, is_safe)
}

/// Each gate reads the one before and an input of its own, and a failure needs them all.
pub fn chain(depth: usize, is_safe: bool) -> String {
    let mut aiger = Aiger::new(2 + depth, 2);
    let first = aiger.input(1);
    let last = (0..depth).fold(first, |gate, at| aiger.and(gate, aiger.input(2 + at)));
    aiger.latching(Vec::new(), last, is_safe)
}

/// A shift register, none of whose latches may be set. It is safe as a ring.
pub fn latches(count: usize, is_safe: bool) -> String {
    let mut aiger = Aiger::new(1, count);
    let mut nexts: Vec<usize> = (0..count).map(|at| aiger.latch(at)).collect();
    let any = aiger.tree(nexts.clone(), Aiger::or);
    nexts.rotate_right(1);
    if !is_safe {
        nexts[0] = aiger.input(0);
    }
    aiger.finish(&nexts, &[any])
}

/// Pipelines of five stages, each with the property that its tokens are never two stages apart,
/// which takes lemmas to prove. The last may let them in too early.
pub fn properties(count: usize, is_safe: bool) -> String {
    let mut aiger = Aiger::new(count, 5 * count);
    let (mut nexts, mut bads) = (Vec::new(), Vec::new());
    for unit in 0..count {
        let [a, b, c, d, e] = std::array::from_fn(|at| aiger.latch(5 * unit + at));
        let (busy, request) = (aiger.or(a, b), aiger.input(unit));
        let is_faulty = !is_safe && unit + 1 == count;
        let start = aiger.and(request, if is_faulty { a } else { busy } ^ 1);
        nexts.extend([start, a, b, c, d]);
        bads.push(aiger.and(c, e));
    }
    aiger.finish(&nexts, &bads)
}

/// A counter that can fail in the last of these steps, and no earlier, if its inputs are odd.
pub fn counter(steps: usize, inputs: usize) -> String {
    let bits = steps.ilog2() as usize + 1;
    let mut aiger = Aiger::new(inputs, bits);
    let mut bad = aiger.tree((0..inputs).map(|at| aiger.input(at)).collect(), Aiger::xor);
    let (mut nexts, mut carry) = (Vec::new(), 1);
    for at in 0..bits {
        let bit = aiger.latch(at);
        nexts.push(aiger.xor(bit, carry));
        carry = aiger.and(bit, carry);
        bad = aiger.and(bad, bit ^ (!(steps - 1) >> at & 1));
    }
    aiger.finish(&nexts, &[bad])
}

/// The chain in BTOR2.
pub fn word_chain(depth: usize, is_safe: bool) -> String {
    let mut text = String::from(
        "1 sort bitvec 1\n2 zero 1\n3 state 1\n4 state 1\n5 init 1 3 2\n6 init 1 4 2\n\
         7 input 1\n8 input 1\n",
    );
    for last in (8..).step_by(2).take(depth) {
        writeln!(
            text,
            "{} input 1\n{} and 1 {last} {}",
            last + 1,
            last + 2,
            last + 1
        )
        .unwrap();
    }
    let [last, a, b, c, d, e, f] = std::array::from_fn(|at| 8 + 2 * depth + at);
    let second = if is_safe { 4 } else { -4 };
    text + &format!(
        "{a} and 1 {last} 7\n{b} and 1 {last} -7\n{c} next 1 3 {a}\n{d} next 1 4 {b}\n\
         {e} and 1 3 {second}\n{f} bad {e}\n"
    )
}

/// An automaton that adds 1 on each of its edges, and fails at the end.
pub fn automaton(edges: usize) -> String {
    let mut text = String::from("ASSIGN (0,1) x := 0\n");
    (1..=edges).for_each(|at| writeln!(text, "ASSIGN ({at},{}) x := (+ x 1)", at + 1).unwrap());
    let (last, error) = (edges + 1, edges + 2);
    text + &format!("ASSUME ({last},{error}) (EQ x {edges})\nERROR {error}\nENTRY 0\n")
}

/// A C program that fails after this many laps.
pub fn c_loop(laps: usize) -> String {
    format!(
        "#include <assert.h>\nint main(void) {{ int i = 0; while (i < {laps}) i++; assert(0); }}\n"
    )
}
