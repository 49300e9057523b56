//! One step of a run in words, with the values that it reads or writes.

use vouch_evidence::programs::Leap;
use vouch_program_engines::execute::Step;
use vouch_programs::{
    Node, Operator, Origin, Program, Role, Sort, Statement, Terms, Value, VariableId,
};
use vouch_task::Task;

use super::path::LIBRARY;

/// Of an array that is passed to a function with a contract.
const MOST_ELEMENTS: u64 = 16;

pub fn narrate(task: &Task, step: &mut Step) -> String {
    let text = match (&step.edge.role, &step.edge.statement) {
        (Role::Step(text), _) => text.clone(),
        (Role::Branch(text, way), _) => format!("{text} is {way}"),
        (Role::Enter(function), _) if !step.is_return => format!("calling {function}"),
        (Role::Enter(function) | Role::Leave(function), _) => format!("back from {function}"),
        (Role::Hidden, Statement::Havoc(_, Origin::Input(from))) if from == LIBRARY => {
            "a value from outside the program".to_owned()
        }
        (Role::Hidden, Statement::Havoc(_, Origin::Input(function))) if task.c.is_some() => {
            format!("{function}()")
        }
        (Role::Hidden | Role::Lap, _) => "an arbitrary value".to_owned(),
    };
    let values = values(&task.program, step);
    let elements = elements(task, step).unwrap_or_default();
    match values.is_empty() {
        true => text + &elements,
        false => format!("{text}  [{}]{elements}", values.join(", ")),
    }
}

pub fn narrate_leap(program: &Program, leap: &Leap) -> String {
    let strides = Vec::from_iter(leap.strides.iter().filter_map(|(&id, stride)| {
        let name = program.variable(id).source_name.as_ref()?;
        Some(format!("{name} += {}", stride.as_signed()?))
    }));
    let text = match leap.period {
        1 => format!("the last lap repeats {} more times", leap.laps),
        period => format!("the last {period} laps repeat {} more times", leap.laps),
    };
    match strides.is_empty() {
        true => text,
        false => format!("{text}  [each time {}]", strides.join(", ")),
    }
}

fn values(program: &Program, step: &Step) -> Vec<String> {
    let named = |id: VariableId| {
        let variable = program.variable(id);
        let value = show(
            program,
            &variable.in_source(step.variable(id)),
            variable.signed,
        );
        Some(format!("{} = {value}", variable.source_name.as_ref()?))
    };
    let assigned = (step.edge.statement.assigned()).map(|id| program.variable(id));
    let written = step.written().map(|value| match assigned {
        Some(variable) => show(program, &variable.in_source(value), variable.signed),
        None => show(program, value, true),
    });
    match (&step.edge.statement, &written) {
        (&Statement::Assume(condition), _) => (program.terms.cone([condition]).iter())
            .filter_map(|&term| match program.terms.node(term) {
                &Node::Variable(id, _) => named(id),
                _ => None,
            })
            .collect(),
        (&Statement::Call { procedure, .. }, _) if !step.is_return => {
            let parameters = program.procedure(procedure).parameters.iter();
            parameters.filter_map(|&id| named(id)).collect()
        }
        // A bit-field is stored together with its neighbours, and a float as its bits.
        (&Statement::Store { value, .. }, _)
            if program.stored_floats.contains(&value)
                || matches!(
                    program.terms.node(value),
                    Node::Apply(Operator::Concatenate, _)
                ) =>
        {
            Vec::new()
        }
        (statement, Some(value)) => {
            let assignment = statement.assigned().and_then(named);
            vec![assignment.unwrap_or_else(|| value.clone())]
        }
        (_, None) => Vec::new(),
    }
}

/// What an argument points at, if the step chooses one.
fn elements(task: &Task, step: &mut Step) -> Option<String> {
    let (program, variable) = (&task.program, step.edge.statement.assigned()?);
    let name = program.variable(variable).name.split('@').next()?;
    let mut arrays = task.contracts()?.checked.iter().flat_map(|it| &it.arrays);
    let &(_, cell) = arrays.find(|it| it.0 == name)?;
    let Value::Pointer {
        width,
        object,
        offset,
    } = *step.variable(variable)
    else {
        return None;
    };
    let mut read = |operator, offset| {
        let mut terms = Terms::default();
        let pointer = terms.constant(Value::pointer(width, object, offset));
        let term = terms.apply(operator, &[pointer]);
        step.evaluate(&terms, term)
    };
    let size = read(Operator::Size, 0).as_signed()? as u64;
    let (load, bytes) = (
        Operator::Load(Sort::Bits(cell.bits)),
        u64::from(cell.bits / 8),
    );
    let count = size.saturating_sub(offset) / bytes;
    let mut shown: Vec<String> = (0..count.min(MOST_ELEMENTS))
        .map(|index| read(load, offset + index * bytes))
        .map(|value| show(program, &value, cell.signed))
        .collect();
    shown.extend((count > MOST_ELEMENTS).then(|| "...".to_owned()));
    (object > 0).then(|| format!(" pointing at {{{}}}", shown.join(", ")))
}

fn show(program: &Program, value: &Value, signed: bool) -> String {
    match *value {
        Value::Bool(truth) => u8::from(truth).to_string(),
        Value::Integer(ref number) => number.to_string(),
        Value::Bits { bits, .. } => match value.as_signed().filter(|_| signed) {
            Some(number) => number.to_string(),
            None => bits.to_string(),
        },
        Value::Float { width: 32, bits } => format!("{:?}", f32::from_bits(bits as u32)),
        Value::Float { bits, .. } => format!("{:?}", f64::from_bits(bits)),
        Value::Pointer {
            object: 0, offset, ..
        } if offset > 0 => format!("{offset:#x}"),
        Value::Pointer { object: 0, .. } => "NULL".to_owned(),
        Value::Pointer {
            width,
            object,
            offset,
        } => {
            let start = match program.statics.get(object as usize - 1) {
                Some(object) => format!("&{}", object.name),
                None => format!("&object{}", object as usize - program.statics.len()),
            };
            match Value::bits(width, offset.into()).as_signed() {
                Some(0) | None => start,
                Some(bytes) => format!("{start}{bytes:+}"),
            }
        }
    }
}
