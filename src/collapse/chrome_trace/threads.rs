//! The threads of a trace. Their names may come after their events.

use ahash::HashMap;

use crate::diagnostics::Result;
use crate::engine::Builder;
use crate::model::{Interner, StackEnd};
use crate::scan::bytes::{join, split_once};

pub(super) const CATEGORY_KEYS: [&str; 2] = ["category", "cat"];

#[derive(Default)]
pub(super) struct Threads {
    /// Ids may be numbers or strings, and are compared as text.
    ids: Interner,
    names: HashMap<u32, Vec<u8>>,
    /// The last id, and its number.
    scratch: Vec<u8>,
    last: u32,
}

impl Threads {
    #[inline]
    pub fn number(&mut self, pid: &[u8], tid: &[u8]) -> Result<u32> {
        // Events come in long runs of one thread, whose ids are short.
        let id = pid.iter().chain(b"\n").chain(tid);
        if self.scratch.is_empty() || !id.eq(&self.scratch) {
            self.last = self.ids.intern(join(pid, b'\n', tid, &mut self.scratch))?;
        }
        Ok(self.last)
    }

    pub fn set_name(&mut self, thread: u32, name: &[u8]) {
        self.names.insert(thread, name.to_vec());
    }

    /// Where the thread's stacks start.
    pub fn root(&self, thread: u32, out: &mut Builder<'_>) -> Result<StackEnd> {
        self.root_in(thread, b"", out)
    }

    /// As `root`, for the spans of one category.
    pub fn root_in(&self, thread: u32, category: &[u8], out: &mut Builder<'_>) -> Result<StackEnd> {
        let (pid, tid) = split_once(self.ids.get(thread), b'\n').unwrap_or_default();
        let name = match self.names.get(&thread) {
            Some(name) if !name.is_empty() => name.clone(),
            _ if tid.is_empty() => Vec::new(),
            _ => [b"thread ", tid].concat(),
        };
        out.root(
            &name,
            &[
                ("pid", pid),
                ("tid", tid),
                (CATEGORY_KEYS[0], category),
                (CATEGORY_KEYS[1], category),
            ],
        )
    }
}
