//! Remembers which names a piece of input stands for, so that each distinct piece is tidied once.

use crate::diagnostics::Result;
use crate::engine::Stacks;
use crate::model::{Interner, NameId, Parts, StackEnd, check_depth};

/// The label of a frame that is just one name, or `SEVERAL` plus an entry of its [`FrameCache`].
#[derive(Clone, Copy, Default)]
pub(crate) struct CachedFrame(pub(super) u32);

const SEVERAL: u32 = 1 << 31;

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
    /// By key.
    frames: Vec<CachedFrame>,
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
            return Ok(self.frames[id as usize]);
        }
        let start = self.names.len();
        let mut new = NewNames { names: &mut self.names, stacks, starts_stack: false };
        tidy(&mut new)?;
        let (starts_stack, length) = (new.starts_stack, self.names.len() - start);
        check_depth(length)?;
        self.keys.push(key)?;
        let frame = match self.names.pop_if(|_| length == 1 && !starts_stack) {
            Some(NameId(label)) => CachedFrame(label),
            None => {
                self.entries.push(Entry { start, length: length as u32, starts_stack });
                CachedFrame(SEVERAL + self.entries.len() as u32 - 1)
            }
        };
        self.frames.push(frame);
        Ok(frame)
    }

    /// Moves `at` down through a frame's names.
    #[inline(always)]
    pub fn descend(
        &self,
        at: &mut StackEnd,
        frame: CachedFrame,
        stacks: &mut Stacks,
    ) -> Result<()> {
        let Some(entry) = frame.0.checked_sub(SEVERAL) else {
            return stacks.descend(*at, NameId(frame.0)).map(|below| *at = below);
        };
        let Entry { start, length, starts_stack } = self.entries[entry as usize];
        if starts_stack {
            *at = self.floor;
        }
        for &name in &self.names[start..start + length as usize] {
            *at = stacks.descend(*at, name)?;
        }
        Ok(())
    }
}
