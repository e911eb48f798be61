//! One figure, before and after.

use super::mann_whitney::{MannWhitney, SIGNIFICANCE};

/// A weight on each side. With several runs it is their median, rounded down.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// The earlier weight.
    pub before: u64,
    /// The later weight.
    pub after: u64,
    /// With runs: the two-sided p-value of the Mann-Whitney test.
    pub p: Option<f64>,
    /// For each side, whether the median lost a half.
    halves: [bool; 2],
}

/// The median of sorted weights, and whether it lost a half.
fn median(sorted: &[u64]) -> (u64, bool) {
    let (low, high) = (sorted[(sorted.len() - 1) / 2], sorted[sorted.len() / 2]);
    (low.midpoint(high), (high - low) % 2 == 1)
}

impl Change {
    /// Each side must have a weight.
    pub(super) fn of([before, after]: &mut [Vec<u64>; 2], test: Option<&MannWhitney>) -> Self {
        before.sort_unstable();
        after.sort_unstable();
        let p = test.map(|test| test.p(before, after));
        let [before, after] = [median(before), median(after)];
        Self { before: before.0, after: after.0, p, halves: [before.1, after.1] }
    }

    /// How much it grew, in percent; `None` if there was no weight before.
    pub fn percent(&self) -> Option<f64> {
        let twice = |weight: u64, half: bool| 2 * i128::from(weight) + i128::from(half);
        let (before, after) =
            (twice(self.before, self.halves[0]), twice(self.after, self.halves[1]));
        (before > 0).then(|| ((after - before) * 100) as f64 / before as f64)
    }

    /// Whether runs were compared, and the test cannot tell the change from noise: p ≥ 0.05.
    pub fn is_noise(&self) -> bool {
        self.p.is_some_and(|p| p >= SIGNIFICANCE)
    }

    pub(super) fn size(&self) -> u64 {
        self.after.abs_diff(self.before)
    }
}
