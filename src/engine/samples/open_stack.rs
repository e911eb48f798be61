//! One sample of a profiler that prints a frame on each line.

use super::frame_cache::{CachedFrame, FrameCache};
use crate::diagnostics::Result;
use crate::engine::Stacks;
use crate::model::{NodeId, StackEnd, check_depth};

/// The frames of the sample that is being read line by line, leaf first.
#[derive(Default)]
pub(crate) struct OpenStack(Vec<CachedFrame>);

impl OpenStack {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn push(&mut self, frame: CachedFrame) -> Result<()> {
        self.0.push(frame);
        check_depth(self.0.len())
    }

    /// Forgets these frames, and returns where they lead from `at`.
    pub fn close(
        &mut self,
        mut at: StackEnd,
        cache: &FrameCache,
        stacks: &mut Stacks,
    ) -> Result<NodeId> {
        self.0.drain(..).rev().try_for_each(|frame| cache.descend(&mut at, frame, stacks))?;
        Ok(at.node)
    }
}
