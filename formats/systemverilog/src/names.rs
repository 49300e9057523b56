//! The names of the further properties and inputs that a concurrent assertion brings with it.

const LIVENESS: &str = "$live";
const TRIGGER: &str = "$trigger";

/// For an assertion that can fail in a step, the property that is about endless runs.
pub(crate) fn of_liveness(assertion: &str) -> String {
    format!("{assertion}{LIVENESS}")
}

/// The cover of a trigger, which has a number if there are several.
pub(crate) fn of_trigger(assertion: &str, number: Option<usize>) -> String {
    let number = number.map_or(String::new(), |it| format!("#{it}"));
    format!("{assertion}{TRIGGER}{number}")
}

/// If a cover with this name is a trigger, the name of its assertion.
pub fn triggered_by(cover: &str) -> Option<&str> {
    let (assertion, number) = cover.rsplit_once(TRIGGER)?;
    let is_number = number
        .strip_prefix('#')
        .is_some_and(|it| it.parse::<usize>().is_ok());
    (number.is_empty() || is_number).then_some(assertion)
}

/// The name of the statement that a property with this name is a part of.
pub fn statement_of(property: &str) -> &str {
    (triggered_by(property).or(property.strip_suffix(LIVENESS))).unwrap_or(property)
}

/// If an input with this name picks the one attempt that a monitor follows, that monitor's name.
pub fn picked_by(input: &str) -> Option<&str> {
    input.strip_suffix("$pick")
}

/// Whether a signal with this name is a monitor's guess or one of its states.
pub fn is_of_monitor(signal: &str) -> bool {
    let role = signal.rsplit_once('$').map_or("", |(_, role)| role);
    let role = role.split(['#', '[']).next().unwrap_or(role);
    ["state", "choice", "breakpoint", "failed", "queued"].contains(&role)
}
