//! One figure, before and after.

use super::mann_whitney::{LEVEL_OF_TOTAL, MannWhitney};
use super::sample::Sample;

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
    /// With runs, for a frame: a p-value that allows for all the frames that were tested.
    pub adjusted_p: Option<f64>,
    /// With runs: the least and the most by which it grew, at 95% confidence for this figure alone.
    pub interval: Option<[i128; 2]>,
    /// A p-value below this is no noise.
    pub(super) level: f64,
    /// For each side, whether the median lost a half.
    halves: [bool; 2],
}

impl Change {
    /// Each side must have a run.
    pub(super) fn of([before, after]: &[Sample; 2], test: Option<&MannWhitney>) -> Self {
        let p = test.map(|test| test.p(before, after));
        let (interval, level) = (
            test.map(|it| it.interval(before, after)),
            test.map_or(0.0, |it| it.level(LEVEL_OF_TOTAL)),
        );
        let [before, after] = [before.median(), after.median()];
        Self {
            before: before.0,
            after: after.0,
            p,
            adjusted_p: None,
            interval,
            level,
            halves: [before.1, after.1],
        }
    }

    /// How much it grew, in percent; `None` if there was no weight before.
    pub fn percent(&self) -> Option<f64> {
        let twice = |weight: u64, half: bool| 2 * i128::from(weight) + i128::from(half);
        let (before, after) =
            (twice(self.before, self.halves[0]), twice(self.after, self.halves[1]));
        (before > 0).then(|| ((after - before) * 100) as f64 / before as f64)
    }

    /// Whether runs were compared, and the test cannot tell the change from noise.
    pub fn is_noise(&self) -> bool {
        self.adjusted_p.or(self.p).is_some_and(|p| p >= self.level)
    }

    pub(super) fn size(&self) -> u64 {
        self.after.abs_diff(self.before)
    }
}
