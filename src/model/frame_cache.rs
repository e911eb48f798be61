//! Remembers which names a piece of input stands for, so that each distinct piece is tidied once.

use super::frame::Parts;
use super::interner::Interner;
use super::occurrences::{Occurrences, check_depth};
use super::tree::NodeId;
use crate::diagnostics::Result;

/// The innermost frame of a stack that is being built, and how many frames the stack has.
#[derive(Clone, Copy)]
pub(crate) struct StackEnd {
    pub node: NodeId,
    pub depth: usize,
}

impl StackEnd {
    pub const ROOT: Self = Self { node: NodeId::ROOT, depth: 0 };
}

impl Default for StackEnd {
    fn default() -> Self {
        Self::ROOT
    }
}

/// An entry of a [`FrameCache`].
#[derive(Clone, Copy, Default)]
pub(crate) struct CachedFrame(u32);

#[derive(Clone, Copy)]
struct Entry {
    start: usize,
    length: u32,
    starts_stack: bool,
}

/// Maps text of the input to the names that it stands for: several, if functions were inlined.
#[derive(Default)]
pub(crate) struct FrameCache {
    keys: Interner,
    entries: Vec<Entry>,
    names: Vec<u32>,
    /// Where a frame that starts a stack is put: below the roots that splitting added.
    pub floor: StackEnd,
}

/// Takes the names of a new entry, outermost first.
pub(crate) struct NewNames<'a> {
    names: &'a mut Vec<u32>,
    stacks: &'a mut Occurrences,
    /// Whatever called this frame is dropped.
    pub starts_stack: bool,
}

impl NewNames<'_> {
    pub fn push(&mut self, name: &[u8]) -> Result<()> {
        self.names.push(self.stacks.intern(name)?.0);
        Ok(())
    }

    pub fn push_with<'p>(&mut self, name: &[u8], parts: impl FnOnce() -> Parts<'p>) -> Result<()> {
        self.names.push(self.stacks.intern_with(name, parts)?.0);
        Ok(())
    }
}

impl FrameCache {
    #[inline(always)]
    pub fn find_after(&self, previous: CachedFrame, key: &[u8]) -> Option<CachedFrame> {
        self.keys.find_after(previous.0, key).map(CachedFrame)
    }

    #[inline]
    pub fn get_or_add(
        &mut self,
        key: &[u8],
        stacks: &mut Occurrences,
        tidy: impl FnOnce(&mut NewNames<'_>) -> Result<()>,
    ) -> Result<CachedFrame> {
        if let Some(id) = self.keys.find(key) {
            return Ok(CachedFrame(id));
        }
        let start = self.names.len();
        let mut new = NewNames { names: &mut self.names, stacks, starts_stack: false };
        tidy(&mut new)?;
        let (starts_stack, length) = (new.starts_stack, self.names.len() - start);
        check_depth(length)?;
        self.entries.push(Entry { start, length: length as u32, starts_stack });
        self.keys.push(key).map(CachedFrame)
    }

    /// Moves `at` down through a frame's names.
    #[inline(always)]
    pub fn descend(
        &self,
        at: &mut StackEnd,
        frame: CachedFrame,
        stacks: &mut Occurrences,
    ) -> Result<()> {
        let Entry { start, length, starts_stack } = self.entries[frame.0 as usize];
        if starts_stack {
            *at = self.floor;
        }
        at.depth += length as usize;
        check_depth(at.depth)?;
        for &name in &self.names[start..start + length as usize] {
            at.node = stacks.tree.child(at.node, name)?;
        }
        Ok(())
    }
}
