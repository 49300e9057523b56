//! Combinational logic in the form that the solver reads.

use crate::lit::Lit;

/// The constant, then leaves, then gates, each after its fan-in.
///
/// A gate is given by two covers: the cubes that make it true and those that make it false. A cube
/// is at once a clause (the cube implies the value) and a way to justify that value.
#[derive(Clone, Debug)]
pub struct Netlist {
    first_gate: usize,
    /// Per literal, where its cover starts in `cubes`.
    cover_starts: Vec<u32>,
    /// Each cube's length, then its literals.
    cubes: Vec<Lit>,
    /// Per variable, where its fan-in starts in `gate_fanins`.
    fanin_starts: Vec<u32>,
    gate_fanins: Vec<u32>,
}

impl Netlist {
    /// A netlist with variables `1..=leaves` free, and no gates.
    pub fn new(leaves: usize) -> Netlist {
        Netlist {
            first_gate: leaves + 1,
            cover_starts: vec![0; 2 * (leaves + 1) + 1],
            cubes: Vec::new(),
            fanin_starts: vec![0; leaves + 2],
            gate_fanins: Vec::new(),
        }
    }

    /// Adds a gate. The covers must be each other's complement, and no cube may be empty or name a
    /// variable twice.
    pub fn add_gate<C: IntoIterator<Item = Lit>>(
        &mut self,
        when_true: impl IntoIterator<Item = C>,
        when_false: impl IntoIterator<Item = C>,
    ) -> Lit {
        let var = self.var_count();
        let gate = Lit::positive(var);
        self.add_cover(when_true);
        self.add_cover(when_false);
        let mut fanins = std::mem::take(&mut self.gate_fanins);
        let start = fanins.len();
        for lit in self.cover(gate).chain(self.cover(!gate)).flatten() {
            assert!(lit.var() < var, "a gate must follow its fan-in");
            if self.is_gate(lit.var()) && !fanins[start..].contains(&(lit.var() as u32)) {
                fanins.push(lit.var() as u32);
            }
        }
        self.fanin_starts.push(fanins.len() as u32);
        self.gate_fanins = fanins;
        gate
    }

    /// Adds a free variable after the gates. It counts as a gate with no cube.
    pub fn add_leaf(&mut self) -> Lit {
        self.add_gate::<[Lit; 0]>([], [])
    }

    /// Whether the variable is a gate that is no [later leaf](Netlist::add_leaf).
    pub fn is_defined(&self, var: usize) -> bool {
        self.cover_starts[2 * var] != self.cover_starts[2 * var + 2]
    }

    /// Adds the conjunction of literals over distinct variables.
    pub fn add_and(&mut self, operands: &[Lit]) -> Lit {
        let cube = |range: std::ops::Range<usize>, negate: bool| {
            operands[range].iter().map(move |&lit| lit ^ negate)
        };
        self.add_gate(
            [cube(0..operands.len(), false)],
            (0..operands.len()).map(|at| cube(at..at + 1, true)),
        )
    }

    fn add_cover<C: IntoIterator<Item = Lit>>(&mut self, cover: impl IntoIterator<Item = C>) {
        for cube in cover {
            let header = self.cubes.len();
            self.cubes.push(Lit(0));
            self.cubes.extend(cube);
            self.cubes[header] = Lit((self.cubes.len() - header - 1) as u32);
        }
        self.cover_starts.push(self.cubes.len() as u32);
    }

    /// The number of variables, the constant included.
    #[inline]
    pub fn var_count(&self) -> usize {
        self.fanin_starts.len() - 1
    }

    /// The literals of all its clauses.
    pub(crate) fn size(&self) -> usize {
        self.cubes.len()
    }

    /// The lowest variable that is a gate.
    #[inline]
    pub fn first_gate(&self) -> usize {
        self.first_gate
    }

    /// Whether the variable is neither a leaf nor the constant.
    #[inline]
    pub fn is_gate(&self, var: usize) -> bool {
        var >= self.first_gate
    }

    /// The cubes that make a gate's literal true; none for a leaf.
    #[inline]
    pub fn cover(&self, lit: Lit) -> impl Iterator<Item = &[Lit]> {
        let bounds = &self.cover_starts[lit.index()..lit.index() + 2];
        let mut rest = &self.cubes[bounds[0] as usize..bounds[1] as usize];
        std::iter::from_fn(move || {
            let (length, tail) = rest.split_first()?;
            let cube;
            (cube, rest) = tail.split_at(length.index());
            Some(cube)
        })
    }

    /// Every gate's literals, each with a cube that implies it.
    pub fn implications(&self) -> impl Iterator<Item = (&[Lit], Lit)> {
        (self.first_gate..self.var_count()).flat_map(|gate| self.implications_of(gate))
    }

    /// The same for one gate.
    pub fn implications_of(&self, gate: usize) -> impl Iterator<Item = (&[Lit], Lit)> {
        [Lit::positive(gate), !Lit::positive(gate)]
            .into_iter()
            .flat_map(|lit| self.cover(lit).map(move |cube| (cube, lit)))
    }

    /// The gates that a variable reads.
    #[inline]
    pub(crate) fn gate_fanins(&self, var: usize) -> &[u32] {
        &self.gate_fanins[self.fanin_starts[var] as usize..self.fanin_starts[var + 1] as usize]
    }
}
