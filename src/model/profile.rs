//! The result of reading: stacks, and notes on them.

use super::job::Job;
use super::occurrences::Occurrences;
use super::recording::Recording;
use crate::diagnostics::{Account, Error, Notes, Result};

/// What was read from one input, or from several.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Profile {
    /// The stacks and their weights.
    pub stacks: Occurrences,
    /// Warnings and counts.
    pub notes: Notes,
    pub(crate) recording: Option<Recording>,
    /// The patterns that were to select stacks, and matched no frame.
    pub(crate) unmatched: Vec<String>,
    /// Those of one build, if they were asked for.
    pub(crate) jobs: Vec<Job>,
}

impl Profile {
    /// Adds the stacks and notes of another profile. Their units must agree.
    pub fn merge(&mut self, other: Profile) -> Result<()> {
        self.stacks.absorb(other.stacks)?;
        self.notes.merge(other.notes);
        match (&mut self.recording, other.recording) {
            (Some(ours), Some(theirs)) => ours.merge(&theirs),
            (ours, theirs) => *ours = ours.take().or(theirs),
        }
        Ok(())
    }

    /// Makes one of the [other metrics](Occurrences::other_metrics) the main one, in place of the
    /// one that was. Filters should come after this.
    pub fn switch_metric(&mut self, name: &str) -> Result<()> {
        let Occurrences { tree, columns, .. } = &mut self.stacks;
        let Some(at) = (1..columns.len()).find(|&at| columns[at].name == name) else {
            return Err(Error::metric(name, self.stacks.other_metrics().map(|it| it.0), None));
        };
        tree.ids().try_for_each(|node| tree.set(node, 0))?;
        tree.ids().try_for_each(|node| tree.set(node, tree.weight_in(at, node)))?;
        columns.swap(0, at);
        let others = Vec::from_iter((1..columns.len()).filter(|&other| other != at));
        self.stacks.keep_further(&others);
        self.notes.metrics = vec![name.into()];
        self.notes.forget_amounts(self.stacks.total());
        Ok(())
    }
}

impl From<Occurrences> for Profile {
    fn from(stacks: Occurrences) -> Self {
        let mut notes = Notes::default();
        notes.account = Account::of(stacks.total());
        Self { stacks, notes, ..Self::default() }
    }
}
