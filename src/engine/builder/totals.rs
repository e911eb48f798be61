//! What is known of values that include those of their callees, until they are made self weights.

use ahash::{HashMap, HashSet};

use crate::diagnostics::quote::Excerpt;
use crate::diagnostics::{Notes, Unit, WarningKind};
use crate::model::NodeId;

/// Callees that hold more than their caller, by more than the producer's rounding explains.
struct Misfit {
    places: u64,
    adjusted: i128,
    /// The line and the caller of the first.
    first: (Option<u64>, String),
}

#[derive(Default)]
pub(super) struct Totals {
    /// The metrics whose values in the tree include their callees'.
    pub metrics: Vec<usize>,
    /// A leaf of this name is what the producer found to be its caller's own weight.
    pub remainder_name: Option<&'static [u8]>,
    /// Where a further one was stated to be 0. A node without a value has just that of its callees.
    pub zeros: HashSet<(usize, NodeId)>,
    /// How many rows beyond its first gave a node a value of the main metric.
    pub repeats: HashMap<NodeId, u64>,
    /// The most by which the producer rounded one such value.
    pub rounding: u64,
    misfit: Option<Misfit>,
}

impl Totals {
    #[inline]
    pub fn see_zero(&mut self, metric: usize, node: NodeId) {
        if self.metrics.contains(&metric) {
            self.zeros.insert((metric, node));
        }
    }

    #[cold]
    pub fn see_repeat(&mut self, node: NodeId) {
        *self.repeats.entry(node).or_default() += 1;
    }

    /// `lost` is negative if the caller was raised to fit its callees.
    #[cold]
    pub fn see_misfit(&mut self, lost: i128, line: Option<u64>, caller: &[u8]) {
        let first = (line, Excerpt(caller).to_string());
        let misfit = self.misfit.get_or_insert_with(|| Misfit {
            places: 0,
            adjusted: 0,
            first: first.clone(),
        });
        misfit.places += 1;
        misfit.adjusted += lost;
        misfit.first = first.min(std::mem::take(&mut misfit.first));
    }

    pub fn warn_of_misfits(&mut self, unit: &Unit, notes: &mut Notes) {
        let Some(Misfit { places, adjusted, first: (line, caller) }) = self.misfit.take() else {
            return;
        };
        let others =
            if places > 1 { format!(" and {} other callers", places - 1) } else { String::new() };
        let outcome = if adjusted < 0 { "added" } else { "left out" };
        let message = format_args!(
            "{caller}{others}: the callees hold more than the caller, beyond what rounding explains; {outcome} {} {unit}",
            adjusted.unsigned_abs(),
        );
        notes.warn(WarningKind::MissingWeight, line, message);
    }
}
