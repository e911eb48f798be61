//! The weights of one frame in the runs of one side.

/// Most frames are in few runs, so the runs that lack one are only counted.
#[derive(Default)]
pub(super) struct Sample {
    pub zeros: usize,
    /// The others, sorted.
    pub weights: Vec<u64>,
}

impl Sample {
    pub fn refill(&mut self, runs: usize, weights: impl Iterator<Item = u64>) {
        self.weights.clear();
        self.weights.extend(weights.filter(|&it| it > 0));
        self.weights.sort_unstable();
        self.zeros = runs - self.weights.len();
    }

    pub fn len(&self) -> usize {
        self.zeros + self.weights.len()
    }

    /// The median, rounded down, and whether it lost a half. There must be a run.
    pub fn median(&self) -> (u64, bool) {
        let at = |place: usize| place.checked_sub(self.zeros).map_or(0, |it| self.weights[it]);
        let (low, high) = (at((self.len() - 1) / 2), at(self.len() / 2));
        (low.midpoint(high), (high - low) % 2 == 1)
    }
}
