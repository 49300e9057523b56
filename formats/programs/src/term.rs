//! Expressions, as one shared graph in which operands precede their uses.

use arrayvec::ArrayVec;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Sort, Value, VariableId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TermId(u32);

impl TermId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// How an operator reads bits. Integers and floats are always [`Sign::Signed`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    Signed,
    Unsigned,
}

/// *Numbers* are two integers, two floats of one width, or two bit-vectors of one width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Not,
    And,
    Or,
    /// If the first, then the second, else the third.
    IfThenElse,
    /// On any two values of one sort. Floats compare as IEEE 754 says.
    Equal,
    /// On numbers. Bits wrap.
    Add,
    Subtract,
    Multiply,
    /// On numbers. Except for floats it truncates, and x / 0 is 0.
    Divide(Sign),
    /// x − (x / y) × y, on integers or bits.
    Remainder(Sign),
    Less(Sign),
    LessOrEqual(Sign),
    BitAnd,
    BitOr,
    BitXor,
    /// The distance is unsigned and of the same width. Bits that leave are lost.
    ShiftLeft,
    ShiftRight(Sign),
    /// `width` bits, from bit `low` up.
    Extract {
        low: u32,
        width: u32,
    },
    /// The first operand gives the high bits.
    Concatenate,
    /// To this greater width.
    Extend(Sign, u32),
    /// To or from a float, as C does; out of range it saturates. The sign is that of the bits.
    Convert(Sign, Sort),
    /// A float's bits, or the float that has these bits.
    Reinterpret,
    /// Of a float.
    SquareRoot,
    /// A pointer's offset.
    Offset,
    /// A pointer with bits of its width added to its offset.
    Advance,
    SameObject,
    /// The value in the cells at a pointer. A pointer's object is their tag if they all have the
    /// same, and otherwise 0.
    Load(Sort),
    /// Whether any of this many cells at a pointer has a tag other than 0.
    HoldsPointer(u32),
    /// The size that a pointer's object was made with.
    Size,
    IsLive,
    /// Whether a pointer's object was made on the heap.
    IsOnHeap,
    /// Whether some live heap object cannot be reached. The roots are the pointer variables of all
    /// activations, and the live objects off the heap. A live object reaches the tags of its cells
    /// below its size.
    Leaked,
    /// Whether some heap object is live.
    HasBlocks,
    /// Whether the second operand is true for all values of the first. That is a *bound variable*: a
    /// global that no statement assigns, and that is only mentioned within such a *binder*.
    ForAll,
    /// A binder: the sum of the second operand, which wraps, for all values of the first.
    Sum,
    /// A binder: at the third operand, a function that equals the second for all values of the first.
    /// Whoever makes one must know that there is such a function.
    Recursion,
    /// At the second operand, the function of the [`Operator::Recursion`] that binds the first. Its
    /// values have this width.
    Recur(u32),
}

impl Operator {
    pub fn reads_memory(self) -> bool {
        use Operator::*;
        matches!(
            self,
            Load(_) | HoldsPointer(_) | Size | IsLive | IsOnHeap | Leaked | HasBlocks
        )
    }

    /// Binders occur only in the outline of a program with contracts, which no run is made of.
    pub fn binds(self) -> bool {
        matches!(self, Operator::ForAll | Operator::Sum | Operator::Recursion)
    }

    /// The sort of the result, or `None` if the operator does not apply to such operands.
    pub fn sort(self, operands: &[Sort]) -> Option<Sort> {
        use {Operator::*, Sort::*};
        let are_numbers = |sign, a, b| match a {
            Bits(_) => a == b,
            Integer | Float(_) => a == b && sign == Sign::Signed,
            Bool | Pointer(_) => false,
        };
        let sort = match (self, operands) {
            (Leaked | HasBlocks, []) | (Not, [Bool]) | (And | Or, [Bool, Bool]) => Bool,
            (IfThenElse, &[Bool, a, b]) if a == b => a,
            (Equal, [a, b]) if a == b => Bool,
            (Add | Subtract | Multiply, &[a, b]) if are_numbers(Sign::Signed, a, b) => a,
            (Remainder(_), [Float(_), _]) => return None,
            (Divide(sign) | Remainder(sign), &[a, b]) if are_numbers(sign, a, b) => a,
            (Less(sign) | LessOrEqual(sign), &[a, b]) if are_numbers(sign, a, b) => Bool,
            (BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight(_), &[a @ Bits(_), b]) if a == b => a,
            (Extract { low, width }, &[Bits(all)]) if low.checked_add(width)? <= all => Bits(width),
            (Concatenate, &[Bits(high), Bits(low)]) => Bits(high + low),
            (Extend(_, width), &[Bits(from)]) if width > from => Bits(width),
            (Convert(_, to @ Float(_)), [Bits(_) | Float(_)]) => to,
            (Convert(_, to @ Bits(_)), [Float(_)]) => to,
            (Reinterpret, &[Float(width)]) => Bits(width),
            (Reinterpret, &[Bits(width)]) | (SquareRoot, &[Float(width)]) => Float(width),
            (Offset | Size, &[Pointer(width)]) => Bits(width),
            (Advance, &[Pointer(width), Bits(other)]) if width == other => Pointer(width),
            (SameObject, [a @ Pointer(_), b]) if a == b => Bool,
            (Load(Pointer(width)), &[Pointer(other)]) if width != other => return None,
            (Load(sort), [Pointer(_)]) if sort.bytes().is_some() => sort,
            (HoldsPointer(1..=16) | IsLive | IsOnHeap, [Pointer(_)]) => Bool,
            (ForAll, [Bits(_), Bool]) => Bool,
            (Sum, &[Bits(_), body @ Bits(_)]) => body,
            (Recursion, &[a @ Bits(_), body @ Bits(_), b]) if a == b => body,
            (Recur(width), &[a @ Bits(_), b]) if a == b => Bits(width),
            _ => return None,
        };
        sort.is_valid().then_some(sort)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Constant(Value),
    Variable(VariableId, Sort),
    /// Only in evidence: the value of a parameter or global when the activation began.
    Old(VariableId, Sort),
    Apply(Operator, ArrayVec<TermId, 3>),
}

/// Equal nodes are one term. Nothing is simplified, except that constants are computed.
#[derive(Clone, Debug, Default)]
pub struct Terms {
    nodes: Vec<(Node, Sort)>,
    known: FxHashMap<Node, TermId>,
}

impl Terms {
    /// One more than the highest [`TermId::index`].
    pub fn count(&self) -> usize {
        self.nodes.len()
    }

    pub fn node(&self, term: TermId) -> &Node {
        &self.nodes[term.index()].0
    }

    pub fn sort(&self, term: TermId) -> Sort {
        self.nodes[term.index()].1
    }

    pub fn operands(&self, term: TermId) -> &[TermId] {
        match self.node(term) {
            Node::Apply(_, operands) => operands,
            _ => &[],
        }
    }

    pub fn operator(&self, term: TermId) -> Option<Operator> {
        match *self.node(term) {
            Node::Apply(operator, _) => Some(operator),
            _ => None,
        }
    }

    pub fn as_constant(&self, term: TermId) -> Option<&Value> {
        match self.node(term) {
            Node::Constant(value) => Some(value),
            _ => None,
        }
    }

    pub fn constant(&mut self, value: Value) -> TermId {
        self.intern(value.sort(), Node::Constant(value))
    }

    pub fn variable(&mut self, variable: VariableId, sort: Sort) -> TermId {
        self.intern(sort, Node::Variable(variable, sort))
    }

    pub fn old(&mut self, variable: VariableId, sort: Sort) -> TermId {
        self.intern(sort, Node::Old(variable, sort))
    }

    /// `None` if the operator does not apply to operands of these sorts.
    pub fn try_apply(&mut self, operator: Operator, operands: &[TermId]) -> Option<TermId> {
        let operands = ArrayVec::<TermId, 3>::try_from(operands).ok()?;
        let sorts: ArrayVec<Sort, 3> = operands.iter().map(|&term| self.sort(term)).collect();
        let sort = operator.sort(&sorts)?;
        let values: Option<ArrayVec<&Value, 3>> =
            (operands.iter().map(|&term| self.as_constant(term))).collect();
        let node = match values.and_then(|values| operator.evaluate(&values)) {
            Some(value) => Node::Constant(value),
            None => Node::Apply(operator, operands),
        };
        Some(self.intern(sort, node))
    }

    /// # Panics
    /// If the operator does not apply to operands of these sorts.
    pub fn apply(&mut self, operator: Operator, operands: &[TermId]) -> TermId {
        self.try_apply(operator, operands).unwrap_or_else(|| {
            let sorts: Vec<Sort> = operands.iter().map(|&term| self.sort(term)).collect();
            panic!("{operator:?} does not apply to {sorts:?}")
        })
    }

    /// The terms that `roots` consist of, each after its operands.
    pub fn cone(&self, roots: impl IntoIterator<Item = TermId>) -> Vec<TermId> {
        self.cone_within(roots, |_| true)
    }

    /// The binders among them.
    pub fn binders(&self, roots: impl IntoIterator<Item = TermId>) -> Vec<TermId> {
        let mut cone = self.cone(roots);
        cone.retain(|&term| self.operator(term).is_some_and(Operator::binds));
        cone
    }

    /// The cone, without going into the terms that are not `wanted`.
    pub fn cone_within(
        &self,
        roots: impl IntoIterator<Item = TermId>,
        wanted: impl Fn(TermId) -> bool,
    ) -> Vec<TermId> {
        let (mut seen, mut cone) = (FxHashSet::default(), Vec::new());
        let mut pending: Vec<TermId> = roots.into_iter().collect();
        while let Some(term) = pending.pop() {
            if wanted(term) && seen.insert(term) {
                cone.push(term);
                pending.extend(self.operands(term));
            }
        }
        cone.sort_unstable();
        cone
    }

    /// By term, whether this is true of it or of one of its parts.
    pub(super) fn containing(&self, test: impl Fn(TermId) -> bool) -> Vec<bool> {
        let mut contains: Vec<bool> = Vec::with_capacity(self.count());
        for term in (0..self.count() as u32).map(TermId) {
            contains.push(test(term) || self.operands(term).iter().any(|it| contains[it.index()]));
        }
        contains
    }

    fn intern(&mut self, sort: Sort, node: Node) -> TermId {
        *self.known.entry(node).or_insert_with_key(|node| {
            self.nodes.push((node.clone(), sort));
            TermId(self.nodes.len() as u32 - 1)
        })
    }
}

/// Visits a root and what it consists of, operands first, and passes over what is done.
pub struct BottomUp(Vec<TermId>);

impl BottomUp {
    pub fn new(root: TermId) -> BottomUp {
        BottomUp(vec![root])
    }

    /// A term that is not `done` though its operands are. The caller must add it before going on.
    pub fn next<T>(&mut self, terms: &Terms, done: &FxHashMap<TermId, T>) -> Option<TermId> {
        let is_open = |term: &TermId| !done.contains_key(term);
        loop {
            let term = *self.0.last()?;
            if !is_open(&term) {
                self.0.pop();
            } else if let Some(operand) = terms.operands(term).iter().copied().find(is_open) {
                self.0.push(operand);
            } else {
                return self.0.pop();
            }
        }
    }
}
