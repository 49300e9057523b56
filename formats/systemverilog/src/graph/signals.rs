//! The wire of each signal, and what the text of the design says about how it is used.

use vouch_words::{Operand, Sort};

use super::{Graph, Origin};
use crate::design::Label;
use crate::tree::{Expression, Kind, Part, Refusal, SignalId, Step, Storage, Tree, Trigger};

/// The widest signal that is not a memory.
const MAX_BITS: usize = 1 << 20;
/// An array with fewer elements is better off as one word.
const MIN_WORDS: usize = 8;
/// So is one with fewer bits, if all its indices are constants.
const MIN_BITS_UNINDEXED: usize = 1 << 16;

pub struct Signals {
    pub all: Vec<Wired>,
    /// The leaf that `$global_clock` and each signal marked `gclk` are.
    pub global_clock: Operand,
}

pub struct Wired {
    /// Its value once a step has settled.
    pub wire: Operand,
    /// For a signal that something may drive with `z`: the bits that are `z`.
    pub floats: Option<Operand>,
    pub label: Label,
    pub is_memory: bool,
    /// Whether an index loses its upper bits, as it does where synthesis makes a RAM of it.
    pub wraps: bool,
    /// Whether it is automatic or a subroutine's, and so lives only while a process runs.
    pub is_temporary: bool,
    /// Whether some `always` assigns it, if only in a branch that the parameters rule out.
    pub is_assigned: bool,
    /// The process that gives it the value in its declaration.
    pub declaration: Option<usize>,
}

#[derive(Clone, Default)]
struct Uses {
    declaration: Option<usize>,
    mentions: usize,
    /// Those that name one element of an unpacked array, or load it from a file.
    by_element: usize,
    is_indexed: bool,
    is_assigned: bool,
    /// Whether something other than one clock's edge or `initial` writes it.
    is_asynchronous: bool,
    is_temporary: bool,
    may_float: bool,
}

impl Signals {
    pub fn new(
        tree: &Tree,
        graph: &mut Graph,
        narrows_addresses: bool,
    ) -> Result<Signals, Refusal> {
        let mut all = Vec::new();
        for (id, (signal, uses)) in tree.signals.iter().zip(uses(tree)).enumerate() {
            let (shape, width) = (tree.shape(signal.ty), tree[signal.ty].width);
            let is_temporary = uses.is_temporary || signal.storage == Storage::Automatic;
            let is_like_ram = uses.by_element == uses.mentions
                && signal.storage == Storage::Static
                && !(is_temporary || uses.is_asynchronous || signal.role.is_some());
            let is_memory = is_like_ram
                && width / shape.word.count() >= MIN_WORDS
                && (uses.is_indexed || width >= MIN_BITS_UNINDEXED);
            let starts_at_0 = matches!(shape.dimensions[..], [only] if only.lower() == 0);
            let mut sort = Sort::word(if is_memory { shape.word.count() } else { width });
            if is_memory {
                sort.address = shape.dimensions.iter().map(|it| it.address_bits()).sum();
            } else if width > MAX_BITS {
                return Err(signal.place.refuse(format!(
                    "{} has over {MAX_BITS} bits, so it must be a memory: read it one word at a \
                     time, and write it so in `initial` or on a clock with no asynchronous reset",
                    signal.name
                )));
            }
            let (name, offset) = (signal.name.clone(), 0);
            all.push(Wired {
                wire: graph.leaf(sort, Origin::Wire(id)),
                floats: uses.may_float.then(|| graph.leaf(sort, Origin::Wire(id))),
                label: Label {
                    name,
                    shape,
                    offset,
                },
                is_memory,
                wraps: narrows_addresses && is_like_ram && starts_at_0,
                is_temporary,
                is_assigned: uses.is_assigned,
                declaration: uses.declaration,
            });
        }
        let misuse = tree
            .place
            .refuse("the global clock is used as data; only wait for it");
        let global_clock = graph.leaf(Sort::BOOLEAN, Origin::Fault(misuse));
        Ok(Signals { all, global_clock })
    }

    pub fn is_temporary(&self, signal: SignalId) -> bool {
        self.all[signal].is_temporary
    }

    /// The name of a signal's bits from `offset` upwards.
    pub fn label(&self, signal: SignalId, offset: usize) -> Label {
        Label {
            offset,
            ..self.all[signal].label.clone()
        }
    }
}

fn uses(tree: &Tree) -> Vec<Uses> {
    let mut uses = vec![Uses::default(); tree.signals.len()];
    let of_subroutines = tree.subroutines.iter().map(|it| &it.body);
    for body in tree
        .processes
        .iter()
        .map(|it| &it.body)
        .chain(of_subroutines)
    {
        Part::Statement(body)
            .signals()
            .for_each(|signal| uses[signal].mentions += 1);
        for part in Part::Statement(body).all() {
            if let Part::Expression(expression) = part
                && let Some((signal, indices)) = tree.element(expression)
            {
                let is_constant = |it: &&Expression| matches!(it.kind, Kind::Constant { .. });
                uses[signal].by_element += 1;
                uses[signal].is_indexed |= !indices.iter().all(is_constant);
            } else if let Some(Step::ReadMemory { memory, .. }) = part.step()
                && let Kind::Signal { signal } = memory.kind
            {
                uses[signal].by_element += 1;
            }
        }
    }
    for process in tree.processes.iter().filter(|it| !it.is_initial()) {
        let has_one_edge = process.is_clocked()
            && matches!(&process.trigger, Trigger::Events(events) if events.len() == 1);
        let parts = Part::Statement(&process.body).all_called(tree);
        for signal in parts.into_iter().flat_map(Part::targets) {
            uses[signal].is_assigned = true;
            uses[signal].is_asynchronous |= !has_one_edge;
        }
    }
    for (index, process) in tree.processes.iter().enumerate() {
        if matches!(process.trigger, Trigger::Declaration) {
            for signal in Part::Statement(&process.body).targets() {
                uses[signal].declaration = Some(index);
            }
        }
    }
    (tree.ports.iter()).for_each(|port| uses[port.signal].is_asynchronous = true);
    for &signal in tree.subroutines.iter().flat_map(|it| &it.variables) {
        uses[signal].is_temporary = true;
    }
    while spread_floating(tree, &mut uses) {}
    uses
}

/// Marks what is continuously assigned from a `z` or a marked signal. Returns whether it did.
fn spread_floating(tree: &Tree, uses: &mut [Uses]) -> bool {
    let mut has_spread = false;
    for process in &tree.processes {
        let (Trigger::Continuous, Step::Assign { target, value, .. }) =
            (&process.trigger, &process.body.step)
        else {
            continue;
        };
        if may_float(value, uses) {
            for signal in target.targets() {
                has_spread |= !std::mem::replace(&mut uses[signal].may_float, true);
            }
        }
    }
    has_spread
}

/// Only these pass a `z` on. Every other operator makes an `x` of it.
fn may_float(value: &Expression, uses: &[Uses]) -> bool {
    match &value.kind {
        Kind::Constant { digits } => digits.z.bits() > 0,
        Kind::Signal { signal } => uses[*signal].may_float,
        Kind::Select { value, .. } | Kind::Member { value, .. } => may_float(value, uses),
        Kind::Convert { operand, .. } | Kind::Replicate { operand } => may_float(operand, uses),
        Kind::Concat { parts } => parts.iter().any(|part| may_float(part, uses)),
        Kind::Conditional {
            then, otherwise, ..
        } => may_float(then, uses) || may_float(otherwise, uses),
        _ => false,
    }
}
