//! The result of reading: stacks, and notes on them.

use super::job::Job;
use super::occurrences::Occurrences;
use super::recording::Recording;
use crate::diagnostics::{Account, Notes, Result};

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
    /// How many more the input has, from earlier builds.
    pub(crate) earlier_jobs: usize,
    /// If the default metric has no weight and another has: the refusal that says so.
    pub(crate) why_empty: Option<String>,
}

impl Profile {
    /// Adds the stacks and notes of another profile. Their weights must be [alike](Occurrences::merge).
    pub fn merge(&mut self, mut other: Profile) -> Result<()> {
        let [ours, theirs] = [&self.stacks, &other.stacks].map(|it| it.unit().clone());
        self.stacks.absorb(other.stacks)?;
        self.notes.convert(&ours, self.stacks.unit());
        other.notes.convert(&theirs, self.stacks.unit());
        self.notes.merge(other.notes);
        match (&mut self.recording, other.recording) {
            (Some(ours), Some(theirs)) => ours.merge(&theirs),
            (ours, theirs) => *ours = ours.take().or(theirs),
        }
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
