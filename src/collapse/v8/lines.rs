//! The lines at which samples fell. A node's own line is only where its function starts.

use ahash::HashMap;
use serde::Deserialize;

/// An item of `positionTicks`. Its line is counted from 1.
#[derive(Deserialize)]
pub(super) struct Ticks {
    line: u32,
    ticks: u32,
}

#[derive(Default)]
pub(super) struct Lines {
    /// By the index of the node. A profile in a file of its own has these.
    pub ticks: HashMap<usize, Vec<Ticks>>,
    /// A trace has these. 0 is no line.
    pub of_samples: Vec<u32>,
}

impl Lines {
    pub fn of_sample(&self, index: usize) -> u32 {
        self.of_samples.get(index).copied().unwrap_or(0)
    }

    /// Shares a node's weight among its lines as their ticks are, so that the shares add up exactly.
    pub fn shares(&self, node: usize, weight: u64) -> Vec<(u32, u64)> {
        let lines = self.ticks.get(&node).map_or(&[][..], Vec::as_slice);
        let all: u128 = lines.iter().map(|it| u128::from(it.ticks)).sum();
        if all == 0 || weight == 0 {
            return vec![(0, weight)];
        }
        let (mut ticks, mut given) = (0, 0);
        let share = |line: &Ticks| {
            ticks += u128::from(line.ticks);
            let until_here = (u128::from(weight) * ticks / all) as u64;
            (line.line, until_here - std::mem::replace(&mut given, until_here))
        };
        lines.iter().map(share).filter(|share| share.1 > 0).collect()
    }
}
