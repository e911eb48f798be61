//! What the formats of sampling profilers share.

pub(super) mod memo;
pub(super) mod paragraph;
pub(super) mod symbol;

use crate::Result;
use crate::occurrences::{FrameId, FrameTable, Occurrences, Place, check_depth};

/// The frames of the sample that is being read line by line, leaf first.
#[derive(Default)]
pub(super) struct OpenStack(Vec<FrameId>);

impl OpenStack {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn push(&mut self, frame: FrameId) -> Result<()> {
        self.0.push(frame);
        check_depth(self.0.len())
    }

    /// Adds `weight` to these frames below `at`, and forgets them.
    pub fn close(
        &mut self,
        mut at: Place,
        weight: u64,
        table: &FrameTable,
        stacks: &mut Occurrences,
    ) -> Result<()> {
        self.0.drain(..).rev().try_for_each(|frame| table.descend(&mut at, frame, stacks))?;
        stacks.add(at.node, weight)
    }
}
