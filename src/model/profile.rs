//! The result of reading: stacks, and notes on them.

use crate::diagnostics::{Error, Notes, Result, Unit};
use crate::model::call_tree::CallTree;
use crate::model::{Metric, Occurrences};

/// What was read from one input, or from several.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Profile {
    /// The stacks and their weights.
    pub stacks: Occurrences,
    /// Warnings and counts.
    pub notes: Notes,
    /// The same stacks with call counts, if every input had them.
    pub(crate) call_tree: Option<CallTree>,
    /// Asks for `call_tree` from the formats in which it costs extra memory.
    pub(crate) wants_calls: bool,
    /// The metric that the caller of a detecting folder asked for.
    pub(crate) asked_metric: Option<String>,
}

impl Profile {
    /// Adds the stacks and notes of another profile. Their units must agree.
    pub fn merge(&mut self, other: Profile) -> Result<()> {
        let (had_paths, adds_paths) = (self.stacks.tree.len() > 1, other.stacks.tree.len() > 1);
        self.stacks.absorb(other.stacks)?;
        self.notes.merge(other.notes);
        match (&mut self.call_tree, other.call_tree) {
            _ if !adds_paths => {}
            (ours, theirs) if !had_paths => *ours = theirs,
            (Some(ours), Some(theirs)) => ours.merge(&theirs)?,
            (ours, _) => *ours = None,
        }
        Ok(())
    }

    /// For a format's `parse`: settles on the metric that
    /// [`guess::Options`](crate::collapse::guess::Options) asked for, or else on the first one
    /// offered. It sets the unit, and returns the metric's name. The error lists those on offer.
    pub fn choose_metric(&mut self, offered: &[Metric]) -> Result<&'static str> {
        let asked = self.asked_metric.clone();
        self.choose_named_metric(asked.as_deref(), offered)
    }

    /// As `choose_metric`, for a folder whose own options name the metric.
    pub(crate) fn choose_named_metric(
        &mut self,
        asked: Option<&str>,
        offered: &[Metric],
    ) -> Result<&'static str> {
        let chosen = offered.iter().find(|metric| asked.is_none_or(|name| name == metric.name));
        let names = offered.iter().map(|metric| metric.name);
        let chosen = chosen.ok_or_else(|| Error::metric(asked.unwrap_or_default(), names, None))?;
        self.set_metric(chosen.name, Unit::named(chosen.unit))?;
        Ok(chosen.name)
    }

    pub(crate) fn set_metric(&mut self, name: &str, unit: Unit) -> Result<()> {
        self.notes.metrics = vec![name.to_owned()];
        self.stacks.set_unit(unit)
    }
}

impl From<Occurrences> for Profile {
    fn from(stacks: Occurrences) -> Self {
        Self { stacks, ..Self::default() }
    }
}
