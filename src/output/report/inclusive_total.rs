//! A frame's or a call's total, in which a stack counts once however often it recurs.

/// It is summed during a depth-first walk. A subtree adds nothing while one above it is being counted.
#[derive(Clone, Copy, Default)]
pub(super) struct InclusiveTotal {
    pub weight: u64,
    open: u32,
}

impl InclusiveTotal {
    pub fn enter(&mut self, weight: u64) {
        self.weight += if self.open == 0 { weight } else { 0 };
        self.open += 1;
    }

    pub fn leave(&mut self) {
        self.open -= 1;
    }
}
