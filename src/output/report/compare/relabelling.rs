//! Tests many frames at once, by Westfall and Young's permutation of the largest statistic.
//!
//! If nothing changed, the sides are an arbitrary split of the runs. So a frame stands out only if it
//! differs more than any frame does under nearly all other splits. That holds for any kind of noise,
//! and however the frames depend on one another, as callers and callees do. Correcting rank tests by
//! Holm's method would need more runs the more frames there are.

const MOST_SPLITS: usize = 2000;
/// Sums in another order may differ in their last bits.
const TOLERANCE: f32 = 1e-4;

pub(super) struct Relabelling {
    runs: usize,
    /// By run and split: how much that run counts towards the difference of the means. The first split is the true one.
    signs: Vec<Vec<f32>>,
    /// By split.
    largest: Vec<f32>,
    sums: Vec<f32>,
}

/// Each way to choose the later runs, the true one first; or, if those are too many, a fixed sample of them.
fn splits([before, after]: [usize; 2]) -> Vec<Vec<bool>> {
    let mut split = Vec::from_iter((0..before + after).map(|run| run >= before));
    let mut all = vec![split.clone()];
    while let Some(at) = split.windows(2).rposition(|pair| !pair[0] && pair[1]) {
        split.swap(at, at + 1);
        split[at + 1..].sort_unstable();
        all.push(split.clone());
        if all.len() > MOST_SPLITS {
            break;
        }
    }
    if all.len() > MOST_SPLITS {
        all.truncate(MOST_SPLITS);
        let mut state = 1u64;
        for other in &mut all[1..] {
            for last in (1..other.len()).rev() {
                state = state
                    .wrapping_mul(6_364_136_223_846_793_005)
                    .wrapping_add(1_442_695_040_888_963_407);
                other.swap(last, (((state >> 32) * (last as u64 + 1)) >> 32) as usize);
            }
        }
    }
    all
}

impl Relabelling {
    pub fn new(sizes @ [before, after]: [usize; 2]) -> Self {
        let (splits, runs) = (splits(sizes), before + after);
        let sign =
            |is_later: bool| if is_later { 1.0 / after as f32 } else { -1.0 / before as f32 };
        let signs = (0..runs).map(|run| splits.iter().map(|it| sign(it[run])).collect()).collect();
        Self { runs, signs, largest: vec![0.0; splits.len()], sums: vec![0.0; splits.len()] }
    }

    /// Takes the weights of a frame by run, the later side's last, and returns its statistic. Runs
    /// without weight may be left out. All weights are multiples of `step`.
    pub fn add(&mut self, weights: &[(usize, u64)], step: u64) -> f32 {
        let (count, absent) = (self.runs as f64, (self.runs - weights.len()) as f64);
        let mean = weights.iter().map(|it| it.1 as f64).sum::<f64>() / count;
        let squares = weights.iter().map(|it| (it.1 as f64 - mean).powi(2)).sum::<f64>()
            + absent * mean * mean;
        if squares == 0.0 {
            return 0.0;
        }
        // A frame with a sample or two agrees with some split by chance, and would hide all real changes.
        let spread = (squares / count + step as f64 * mean).sqrt();
        // The signs add up to 0, so this changes no sum, but it keeps the digits that matter.
        let centre = if absent > 0.0 { 0.0 } else { mean };
        self.sums.fill(0.0);
        for &(run, weight) in weights {
            let value = ((weight as f64 - centre) / spread) as f32;
            self.sums.iter_mut().zip(&self.signs[run]).for_each(|(sum, sign)| *sum += value * sign);
        }
        self.largest
            .iter_mut()
            .zip(&self.sums)
            .for_each(|(largest, sum)| *largest = largest.max(sum.abs()));
        self.sums[0].abs()
    }

    /// Gives the p-value of a statistic, corrected for all that were added.
    pub fn finish(mut self) -> impl Fn(f32) -> f64 {
        self.largest.sort_unstable_by(f32::total_cmp);
        move |statistic| {
            let smaller = self.largest.partition_point(|&it| it < statistic * (1.0 - TOLERANCE));
            (self.largest.len() - smaller) as f64 / self.largest.len() as f64
        }
    }
}
