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

    /// Each weight with how many runs have it, lowest first. Equal ones may come apart.
    fn groups(&self) -> impl Iterator<Item = (i128, usize)> {
        [(0, self.zeros)].into_iter().chain(self.weights.iter().map(|&it| (it.into(), 1)))
    }

    /// Of all differences between a run of this and one of `other`, the one at a place counted from
    /// 1. They are not listed, since they are as many as the square of the runs.
    pub fn nth_difference(&self, other: &Self, place: usize) -> i128 {
        let count_up_to = |limit: i128| {
            let (mut ours, mut below, mut count) = (self.groups().peekable(), 0, 0);
            for (theirs, runs) in other.groups() {
                below += std::iter::from_fn(|| ours.next_if(|it| it.0 - theirs <= limit))
                    .map(|it| it.1)
                    .sum::<usize>();
                count += runs * below;
            }
            count
        };
        let highest = |sample: &Self| i128::from(sample.weights.last().copied().unwrap_or(0));
        let (mut low, mut high) = (-highest(other), highest(self));
        while low < high {
            let middle = (low + high) >> 1;
            if count_up_to(middle) >= place { high = middle } else { low = middle + 1 }
        }
        low
    }

    /// The median, rounded down, and whether it lost a half. There must be a run.
    pub fn median(&self) -> (u64, bool) {
        let at = |place: usize| place.checked_sub(self.zeros).map_or(0, |it| self.weights[it]);
        let (low, high) = (at((self.len() - 1) / 2), at(self.len() / 2));
        (low.midpoint(high), (high - low) % 2 == 1)
    }
}
