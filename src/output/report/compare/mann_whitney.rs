//! The two-sided Mann-Whitney U test, as SciPy's `mannwhitneyu` does it by default: exact if a side
//! is small and nothing is tied, and otherwise by the normal curve, corrected for ties and continuity.

use super::sample::Sample;

/// Runs that could never give less are refused.
const LOOSEST_LEVEL: f64 = 0.05;
/// With these for the total and for all frames together, under 5% of identical programs differ in anything.
pub(super) const LEVEL_OF_TOTAL: f64 = 0.025;
pub(super) const LEVEL_OF_FRAMES: f64 = 0.01;
const MOST_FOR_EXACT: usize = 8;

/// The test for samples of two given sizes.
pub(super) struct MannWhitney {
    /// By U, the chance of that or less. Empty if both sides are large.
    exact: Vec<f64>,
}

/// The orderings with each U are the coefficients of a Gaussian binomial.
fn distribution(small: usize, large: usize) -> Vec<f64> {
    let mut counts = vec![0.0; small * large / 2 + 1];
    let mut orderings = 1.0;
    counts[0] = 1.0;
    for step in 1..=small {
        (large + step..counts.len()).rev().for_each(|u| counts[u] -= counts[u - large - step]);
        (step..counts.len()).for_each(|u| counts[u] += counts[u - step]);
        orderings = orderings * (large + step) as f64 / step as f64;
    }
    (1..counts.len()).for_each(|u| counts[u] += counts[u - 1]);
    counts.into_iter().map(|count| count / orderings).collect()
}

impl MannWhitney {
    /// `None` if not even two samples that do not overlap would be significant.
    pub fn new(sizes: [usize; 2]) -> Option<Self> {
        let (small, large) = (sizes[0].min(sizes[1]), sizes[0].max(sizes[1]));
        let exact = if small <= MOST_FOR_EXACT { distribution(small, large) } else { Vec::new() };
        exact.first().is_none_or(|least| 2.0 * least < LOOSEST_LEVEL).then_some(Self { exact })
    }

    /// The level at which to judge: `wanted`, unless the runs are too few ever to reach that.
    pub fn level(&self, wanted: f64) -> f64 {
        if self.exact.first().is_some_and(|least| 2.0 * least >= wanted) {
            LOOSEST_LEVEL
        } else {
            wanted
        }
    }

    /// Moses's interval for the shift from `a` to `b`, at 95% or more: the shifts that the test would not reject.
    pub fn interval(&self, a: &Sample, b: &Sample) -> [i128; 2] {
        let (pairs, count) = (a.len() * b.len(), (a.len() + b.len()) as f64);
        let by_curve =
            pairs as f64 / 2.0 + 0.5 - 1.96 * (pairs as f64 * (count + 1.0) / 12.0).sqrt();
        let place = if self.exact.is_empty() {
            by_curve as usize
        } else {
            self.exact.partition_point(|&it| it <= 0.025)
        };
        [place.max(1), pairs + 1 - place.max(1)].map(|place| b.nth_difference(a, place))
    }

    pub fn p(&self, a: &Sample, b: &Sample) -> f64 {
        let (pairs, count) = ((a.len() * b.len()) as f64, (a.len() + b.len()) as f64);
        let tied = (a.zeros + b.zeros) as f64;
        let mut u = a.zeros as f64 * (b.weights.len() as f64 + b.zeros as f64 / 2.0);
        let (mut ties, mut a, mut b) = (tied * tied * tied - tied, &a.weights[..], &b.weights[..]);
        while let Some(least) = a.first().into_iter().chain(b.first()).min().copied() {
            let [in_a, in_b] = [a, b].map(|side| side.partition_point(|&it| it == least));
            (a, b) = (&a[in_a..], &b[in_b..]);
            u += in_a as f64 * (b.len() as f64 + in_b as f64 / 2.0);
            let tied = (in_a + in_b) as f64;
            ties += tied * tied * tied - tied;
        }
        let u = f64::min(u, pairs - u);
        let variance = pairs / 12.0 * (count + 1.0 - ties / (count * (count - 1.0)));
        let p = match self.exact.get(u as usize).filter(|_| ties == 0.0) {
            Some(tail) => 2.0 * tail,
            None if variance > 0.0 => libm::erfc((pairs / 2.0 - u - 0.5) / (2.0 * variance).sqrt()),
            None => 1.0,
        };
        p.min(1.0)
    }
}
