//! Constraints folded into the property, as for a tool that knows none, and near misses of that.

use vouch_circuits::{Builder, Circuit, Latch, Lit};

/// One bad signal, which needs a new latch that says that the constraints have held so far.
pub fn fold(model: &Circuit, seed: u64) -> Circuit {
    let mut rng = fastrand::Rng::with_seed(seed);
    let leaves = 1 + model.inputs + model.latches.len();
    let (mut graph, is_inverted) = (Builder::new(leaves + 1), rng.bool());
    let has_held = Lit::positive(leaves) ^ is_inverted;
    let mut images = Vec::from_iter((0..leaves).map(Lit::positive));
    let image = |images: &[Lit], lit: Lit| images[lit.var()] ^ lit.is_negated();
    for &[left, right] in &model.gates {
        images.push(graph.and(image(&images, left), image(&images, right)));
    }
    let mut constraints = Vec::from_iter(model.constraints.iter().map(|&it| image(&images, it)));
    constraints.push(graph.or(images[rng.usize(1..leaves)], !images[rng.usize(1..leaves)]));
    constraints.push(has_held);
    // Mostly all of them. Otherwise they are no constraints, or only some are.
    let mut most = |graph: &mut Builder| {
        let lits = constraints.iter().copied().filter(|_| rng.u8(..8) > 0);
        graph.all(&Vec::from_iter(lits))
    };
    let (still_holds, counts) = (most(&mut graph), most(&mut graph));
    let mut latches = Vec::from_iter(model.latches.iter().map(|latch| Latch {
        next: image(&images, latch.next),
        reset: image(&images, latch.reset),
    }));
    latches.push(Latch {
        next: still_holds ^ is_inverted,
        reset: [Lit::FALSE ^ !is_inverted, Lit::positive(leaves)][usize::from(rng.u8(..8) == 0)],
    });
    let bad = graph.and(counts, image(&images, model.bad_signals()[0]));
    let mut circuit = Circuit::default();
    (circuit.inputs, circuit.latches) = (model.inputs, latches);
    (circuit.bads, circuit.gates) = (vec![bad], graph.into_gates());
    circuit
}
