//! The result of comparing, and the gate on it.

use super::change::Change;
use crate::diagnostics::{ErrorKind, Result, Unit};
use crate::output::report::top::Order;

/// Two sides, frame by frame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// What the weights count.
    pub unit: Unit,
    /// The whole weight.
    pub total: Change,
    /// The weight of waiting threads, which is left out of that.
    pub idle: Change,
    /// Every frame of either side, with the largest change first.
    pub frames: Vec<Frame>,
    /// Which change they are sorted by.
    pub order: Order,
    /// How many runs there were before and after, if runs were compared.
    pub runs: Option<[usize; 2]>,
    /// If the sides share no root: the [`rename`](crate::transform::Options::rename) that would
    /// align them.
    pub aligning_rename: Option<(String, String)>,
    /// Why it cannot serve as a gate.
    pub(super) obstacle: Option<String>,
}

/// One name, over all stacks.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    /// The frame's name.
    pub name: String,
    /// The weight of the stacks whose leaf it is.
    pub own: Change,
    /// The weight of the stacks that hold it, each once however often it recurs.
    pub total: Change,
    /// It had no weight before, in any run.
    pub is_new: bool,
    /// It has none after.
    pub is_gone: bool,
}

impl Frame {
    /// The change that `order` names, and then the other.
    pub(super) fn changes(&self, order: Order) -> [&Change; 2] {
        match order {
            Order::Own => [&self.own, &self.total],
            Order::Total => [&self.total, &self.own],
        }
    }
}

impl Comparison {
    /// A gate: whether the total grew by more than `percent`, and by more than noise.
    ///
    /// A gate that cannot fail must not pass, so it is an error if a run has no weight, if a pattern
    /// matched on only one side, if weight was lost, or if the weights are shares.
    pub fn grew_above(&self, percent: f64) -> Result<bool> {
        if let Some(cause) = &self.obstacle {
            return Err(ErrorKind::Undecidable(format!("cannot judge the change: {cause}")).into());
        }
        Ok(self.total.percent().is_some_and(|growth| growth > percent) && !self.total.is_noise())
    }

    /// For a gate on each frame: those whose total grew by more than `percent`, and that hold
    /// `min_share` percent of either side. The largest growth comes first. Some may be [noise](Change::is_noise).
    pub fn frames_grown_above(&self, percent: f64, min_share: f64) -> Vec<&Frame> {
        let holds =
            |part: u64, whole: u64| part > 0 && 100.0 * part as f64 >= min_share * whole as f64;
        let has_grown = |Frame { total, .. }: &&Frame| {
            (holds(total.before, self.total.before) || holds(total.after, self.total.after))
                && total.percent().is_none_or(|growth| growth > percent)
        };
        let mut frames = Vec::from_iter(self.frames.iter().filter(has_grown));
        frames.sort_by_key(|it| std::cmp::Reverse(it.total.size()));
        frames
    }

    /// Whether the total's median grew by more than `percent`, but the runs are too noisy to tell if
    /// that is real. A gate must not pass then either.
    pub fn may_have_grown_above(&self, percent: f64) -> bool {
        self.total.percent().is_some_and(|growth| growth > percent) && self.total.is_noise()
    }
}
