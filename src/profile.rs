//! The result of reading: stacks, and notes on them.

use crate::call_tree::CallTree;
use crate::{Error, Notes, Occurrences, Result, Unit};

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
}

/// A value that a format can fold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Metric {
    /// What `--metric` and the `metric` field of `Options` call it.
    pub name: &'static str,
    /// The [name](Unit::name) of its unit.
    pub unit: &'static str,
}

impl Metric {
    pub(crate) const fn new(name: &'static str, unit: &'static str) -> Self {
        Self { name, unit }
    }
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

    /// Settles on the metric asked for, or else the first one offered, and returns its name.
    pub(crate) fn choose_metric(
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
