//! The states that make a proof by k-induction a plain inductive invariant.
//!
//! The witness keeps the state of k − 1 steps ago and the inputs since, with a bit for each step that
//! says whether it took place. Its invariant computes the steps from there, and says that they lead to
//! the present state, that they kept the constraints and reached no bad state, and that a short
//! history starts in an initial state. One step later all those terms are the same, shifted by one, so
//! all that a certifier has left to prove is the induction itself.

use rustc_hash::FxHashMap;
use vouch_circuits::Section;
use vouch_words::{Builder, Model, Operand, Operator, Sort, Variable};

use crate::part::{Draft, Part, copy_step, delayed, image};

/// The value of each of the model's variables in some step.
type Values = FxHashMap<Operand, Operand>;

/// The part with a history of so many steps, which must be at least one.
pub fn remembering(part: &Part, steps: usize) -> Part {
    let (model, mut draft) = (&part.model, Draft::of_part(part));
    let variables = || model.inputs.iter().chain(&model.states);
    let free = Vec::from_iter(
        variables()
            .filter(|it| it.next.is_none())
            .map(Variable::node),
    );
    let changing = Vec::from_iter(
        variables().filter_map(|it| Some((it.node(), it.next.filter(|&next| next != it.node())?))),
    );
    let present = Values::from_iter(variables().map(|it| (it.node(), draft.image(it.node()))));
    let builder = &mut draft.builder;

    // For each age from 0: whether the step took place, and its free variables.
    let mut ages = vec![(
        Builder::TRUE,
        Vec::from_iter(free.iter().map(|it| present[it])),
    )];
    let mut broken = Vec::new();
    let mut first = present.clone();
    for age in 0..steps {
        let (later_happened, later) = &ages[age];
        let happened = delayed(builder, *later_happened, Some(Builder::FALSE));
        broken.push(builder.and(happened, !*later_happened));
        let values = Vec::from_iter(later.iter().map(|&it| delayed(builder, it, None)));
        for (variable, &value) in free.iter().zip(&values) {
            first.insert(*variable, choose(builder, happened, value, first[variable]));
        }
        ages.push((happened, values));
    }
    for &(state, _) in &changing {
        first.insert(state, builder.state(model.sort(state)));
    }
    let images = copy_step(builder, model, |_, variable| present[&variable]);
    for unlike in unlike_initial(builder, model, &first, &images) {
        broken.push(builder.and(unlike, !ages[steps].0));
    }

    let mut values = first.clone();
    for (age, (happened, own)) in ages.iter().enumerate().skip(1).rev() {
        values.extend(free.iter().copied().zip(own.iter().copied()));
        let images = copy_step(builder, model, |_, variable| values[&variable]);
        let constraints = model.bits(Section::Constraint).into_iter().map(|it| !it);
        for bad in constraints.chain(model.bits(Section::Bad)) {
            broken.push(builder.and(*happened, image(&images, bad)));
        }
        for &(state, next) in &changing {
            let later = choose(builder, *happened, image(&images, next), values[&state]);
            if age == steps {
                builder.define(first[&state], Some(present[&state]), Some(later));
            }
            values.insert(state, later);
        }
    }
    // These come first, where a certifier takes them as definitions.
    let astray = (changing.iter()).map(|(it, _)| differ(builder, present[it], values[it]));
    for bad in [Vec::from_iter(astray), broken].concat() {
        draft.add(Section::Bad, bad);
    }
    draft.keep(model, Section::Bad);
    draft.finish([])
}

/// For each initial value, that the `first` values are not as it says. `present` has the witness's
/// own copy of each node.
fn unlike_initial(
    builder: &mut Builder,
    model: &Model,
    first: &Values,
    present: &[Operand],
) -> Vec<Operand> {
    let (images, mut unlike) = (copy_step(builder, model, |_, it| first[&it]), Vec::new());
    for state in &model.states {
        let Some(init) = state.init else {
            continue;
        };
        let (sort, mut value) = (model.sort(state.node()), image(&images, init));
        if model.sort(init) != sort {
            // BTOR2 has no term for an array that is filled with one word, but a state can be that.
            let word = frozen(builder, image(present, init), model.sort(init));
            unlike.push(differ(builder, word, value));
            value = frozen(builder, word, sort);
        }
        unlike.push(differ(builder, first[&state.node()], value));
    }
    unlike
}

fn frozen(builder: &mut Builder, init: Operand, sort: Sort) -> Operand {
    let state = builder.state(sort);
    builder.define(state, Some(init), Some(state));
    state
}

/// Not rewritten, so that it has the same shape at every age.
fn choose(builder: &mut Builder, select: Operand, then: Operand, otherwise: Operand) -> Operand {
    builder.node(
        Operator::Ite,
        &[select, then, otherwise],
        builder.sort(then),
    )
}

fn differ(builder: &mut Builder, a: Operand, b: Operand) -> Operand {
    builder.node(Operator::Neq, &[a, b], Sort::BOOLEAN)
}
