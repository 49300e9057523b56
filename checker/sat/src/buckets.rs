//! The variables that took part in this query's conflicts, most active first.
//!
//! Activities are EVSIDS scores. A bucket holds the scores that share their leading floating-point
//! bits, which orders them to within a few conflicts at constant cost.

/// Leaves the exponent and two bits of the mantissa.
const BUCKET_SHIFT: u32 = 21;
/// Per conflict, as in MiniSat.
const DECAY: f32 = 0.95;
const RESCALE_ABOVE: f32 = 1e30;
/// The place of a variable that has met no conflict in this query.
const UNINVOLVED: u16 = u16::MAX;
const TAKEN: u16 = u16::MAX - 1;

#[derive(Debug)]
pub struct Buckets {
    activities: Vec<f32>,
    increment: f32,
    /// Per variable, the one bucket in which its entry is current.
    places: Vec<u16>,
    involved: Vec<u32>,
    buckets: Vec<Vec<u32>>,
    /// No bucket above this one has entries.
    highest: usize,
    entries: usize,
}

impl Buckets {
    pub fn new(vars: usize) -> Buckets {
        Buckets {
            activities: vec![0.0; vars],
            increment: 1.0,
            places: vec![UNINVOLVED; vars],
            involved: Vec::new(),
            buckets: vec![Vec::new(); 1 << (31 - BUCKET_SHIFT)],
            highest: 0,
            entries: 0,
        }
    }

    pub fn extend(&mut self, vars: usize) {
        self.activities.resize(vars, 0.0);
        self.places.resize(vars, UNINVOLVED);
    }

    /// Rewards an assigned variable; it changes bucket when it is next released.
    #[inline]
    pub fn bump(&mut self, var: usize) {
        self.activities[var] += self.increment;
        if self.places[var] == UNINVOLVED {
            self.places[var] = TAKEN;
            self.involved.push(var as u32);
        }
    }

    pub fn decay(&mut self) {
        self.increment /= DECAY;
        if self.increment > RESCALE_ABOVE {
            self.increment /= RESCALE_ABOVE;
            for activity in &mut self.activities {
                // Subnormal numbers are slow.
                *activity = (*activity / RESCALE_ABOVE).max(1e-7);
            }
            self.drop_entries();
            for at in 0..self.involved.len() {
                let var = self.involved[at] as usize;
                self.places[var] = TAKEN;
                self.release(var);
            }
        }
    }

    /// Offers a variable that has lost its value for decisions again.
    #[inline]
    pub fn release(&mut self, var: usize) {
        if self.places[var] == UNINVOLVED {
            return;
        }
        let bucket = (self.activities[var].to_bits() >> BUCKET_SHIFT) as usize;
        if usize::from(self.places[var]) != bucket {
            self.places[var] = bucket as u16;
            self.buckets[bucket].push(var as u32);
            self.highest = self.highest.max(bucket);
            self.entries += 1;
        }
    }

    #[inline]
    pub fn take_most_active(&mut self) -> Option<usize> {
        while self.entries > 0 {
            let Some(var) = self.buckets[self.highest].pop() else {
                self.highest -= 1;
                continue;
            };
            self.entries -= 1;
            if usize::from(self.places[var as usize]) == self.highest {
                self.places[var as usize] = TAKEN;
                return Some(var as usize);
            }
        }
        None
    }

    /// Forgets who was involved, but not the activities.
    pub fn end_query(&mut self) {
        self.drop_entries();
        for var in self.involved.drain(..) {
            self.places[var as usize] = UNINVOLVED;
        }
    }

    fn drop_entries(&mut self) {
        for bucket in self.buckets[..=self.highest].iter_mut().rev() {
            if self.entries == 0 {
                break;
            }
            self.entries -= bucket.len();
            bucket.clear();
        }
        self.highest = 0;
    }
}
