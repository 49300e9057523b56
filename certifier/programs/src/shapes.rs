//! Proof by shapes.
//!
//! Loop heads and the listed locations cut the program. From the start and from each listed shape, every
//! path must avoid the targets, and come to a cut only in states that one of its shapes has.

use std::collections::BTreeSet;

use vouch_evidence::programs::Shapes;
use vouch_programs::{LocationId, Program};
use vouch_shapes::{Event, Run, Shape};
use vouch_system::Limits;

use crate::lookup::describe;
use crate::progress::{Clock, Failure, Ledger, Result};
use crate::symbolic::Goal;

pub fn check(
    program: &Program,
    shapes: &Shapes,
    limits: &Limits,
    ledger: &mut Ledger,
) -> Result<()> {
    let Some(initial) = Shape::initial(program) else {
        return Err(Failure::Invalid(
            "shapes are not for unbounded integers".into(),
        ));
    };
    ledger.record("Scope", || check_scope(program, shapes))?;
    let mut cuts = BTreeSet::from_iter(program.loop_heads());
    cuts.extend(shapes.at.keys());
    let mut clock = Clock::new(limits);
    let mut follow = |from: LocationId, shape: Shape, origin: &dyn Fn() -> String| {
        let mut run = Run::new(program, &cuts, from, shape);
        while let Some(event) = run.next(&shapes.kinds) {
            clock.tick()?;
            let fault = match event {
                Event::Step => continue,
                Event::Target(at) => Goal::Safety(at).failure(program),
                Event::Stuck(at) => {
                    format!("the step at {} has no known effect", describe(program, at))
                }
                Event::Arrival(at, arrived) => {
                    let mut go_on = || clock.tick().is_ok();
                    let mut listed = shapes.at.get(&at).into_iter().flatten();
                    if listed.any(|it| {
                        it.covers(&arrived, &shapes.kinds, program.statics.len(), &mut go_on)
                    }) {
                        continue;
                    }
                    clock.look()?;
                    format!(
                        "a run may have none of the shapes at {}",
                        describe(program, at)
                    )
                }
            };
            return Err(Failure::Invalid(format!(
                "{fault}, coming from {}",
                origin()
            )));
        }
        Ok(())
    };
    let start = program.procedure(program.start).entry;
    ledger.record("Initiation", || {
        follow(start, initial, &|| "the start".to_owned())
    })?;
    ledger.record("Consecution", || {
        for (&at, listed) in &shapes.at {
            for (shape, number) in listed.iter().zip(1..) {
                follow(at, shape.clone(), &|| {
                    format!("shape {number} at {}", describe(program, at))
                })?;
            }
        }
        Ok(())
    })
}

fn check_scope(program: &Program, Shapes { kinds, at }: &Shapes) -> Result<()> {
    if let Some(index) =
        (kinds.iter()).position(|it| !it.is_well_formed(program.pointer_bits, kinds))
    {
        return Err(Failure::Invalid(format!(
            "a link of kind {index} is not well formed"
        )));
    }
    for (&at, listed) in at {
        if let Some(index) = (listed.iter()).position(|it| !it.is_well_formed(program, kinds)) {
            let (number, at) = (index + 1, describe(program, at));
            return Err(Failure::Invalid(format!(
                "shape {number} at {at} is not well formed"
            )));
        }
    }
    Ok(())
}
