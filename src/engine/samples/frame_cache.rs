//! Remembers which names a piece of input stands for, so that each distinct piece is tidied once.

use crate::diagnostics::Result;
use crate::engine::Stacks;
use crate::model::{Interner, NameId, Parts, StackEnd, check_depth};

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
    names: Vec<NameId>,
    /// Where a frame that starts a stack is put: below the roots that splitting added.
    pub floor: StackEnd,
}

/// Takes the names of a new entry, outermost first.
pub(crate) struct NewNames<'a> {
    names: &'a mut Vec<NameId>,
    stacks: &'a mut Stacks,
    /// Whatever called this frame is dropped.
    pub starts_stack: bool,
}

impl NewNames<'_> {
    pub fn push(&mut self, name: &[u8]) -> Result<()> {
        self.names.push(self.stacks.intern(name)?);
        Ok(())
    }

    pub fn push_with<'p>(&mut self, name: &[u8], parts: impl FnOnce() -> Parts<'p>) -> Result<()> {
        self.names.push(self.stacks.intern_with(name, parts)?);
        Ok(())
    }
}

impl FrameCache {
    #[inline]
    pub fn get_or_add(
        &mut self,
        key: &[u8],
        stacks: &mut Stacks,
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
        stacks: &mut Stacks,
    ) -> Result<()> {
        let Entry { start, length, starts_stack } = self.entries[frame.0 as usize];
        if starts_stack {
            *at = self.floor;
        }
        for &name in &self.names[start..start + length as usize] {
            *at = stacks.descend(*at, name)?;
        }
        Ok(())
    }
}
