//! Lets a type that has only [`Collapse`] take part in detection.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::collapse::Collapse;
use crate::diagnostics::Result;
use crate::engine::{Builder, Format, Verdict};
use crate::input::{Head, Input};
use crate::model::Occurrences;

pub(super) struct CollapseAsFormat<C> {
    pub name: &'static str,
    /// `Collapse` takes `&mut self`, so it reads one input at a time.
    pub folder: Mutex<C>,
}

impl<C> CollapseAsFormat<C> {
    fn folder(&self) -> MutexGuard<'_, C> {
        self.folder.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<C: Collapse + Send> Format for CollapseAsFormat<C> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn sniff(&self, head: &Head<'_>) -> Verdict {
        match self.folder().is_applicable(&String::from_utf8_lossy(head.text())) {
            Some(false) => Verdict::No,
            answer => Verdict::from_signature(answer.is_some(), head),
        }
    }

    fn parse(&self, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
        let mut stacks = Occurrences::new();
        self.folder().collapse_into(input, &mut stacks)?;
        out.add_map(stacks)
    }
}
