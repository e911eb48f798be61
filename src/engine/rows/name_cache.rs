//! The frame that some text of the input stands for, in a table that all workers read.

use std::sync::Arc;

use super::row::Row;
use crate::diagnostics::Result;
use crate::engine::text_table::{Key, TextTable};
use crate::model::NameId;

/// A table that learns while workers are reading it.
#[derive(Default)]
pub(in crate::engine) struct SharedNames {
    current: Arc<TextTable>,
    /// What `current` lacks.
    fresh: TextTable,
    /// An older copy, and what more it lacks. It catches up once no worker has it, and takes over.
    spare: Option<(Arc<TextTable>, TextTable)>,
}

impl SharedNames {
    pub fn lend(&mut self) -> Arc<TextTable> {
        let Self { current, fresh, spare } = self;
        if fresh.len() > 0 {
            let (spare, lacking) =
                spare.get_or_insert_with(|| (Arc::new((**current).clone()), TextTable::default()));
            if let Some(unused) = Arc::get_mut(spare) {
                unused.learn(lacking);
                unused.learn(fresh);
                *lacking = std::mem::take(fresh);
                std::mem::swap(current, spare);
            }
        }
        current.clone()
    }

    /// Has `intern` find the labels that a worker did not. Returns false if it refuses a key.
    #[inline]
    pub fn resolve(
        &mut self,
        rows: &mut [Row],
        keys: &[Key],
        text: &[u8],
        mut intern: impl FnMut([&[u8]; 2]) -> Result<Option<NameId>>,
    ) -> Result<bool> {
        for (row, &key) in rows.iter_mut().zip(keys).filter(|(row, _)| row.label >= Row::UNIQUE) {
            let may_repeat = row.label == Row::LOOK_UP;
            if may_repeat && let Some(label) = self.get(key, text) {
                row.label = label;
                continue;
            }
            let Some(NameId(label)) = intern(key.pieces.map(|it| it.of(text)))? else {
                return Ok(false);
            };
            if may_repeat {
                self.insert(key, label, text);
            }
            row.label = label;
        }
        Ok(true)
    }

    fn get(&self, key: Key, text: &[u8]) -> Option<u32> {
        self.current.get(key, text).or_else(|| self.fresh.get(key, text)).map(|entry| entry.value)
    }

    fn insert(&mut self, key: Key, label: u32, text: &[u8]) {
        if !self.current.is_full() {
            let alone = Arc::get_mut(&mut self.current).filter(|_| self.spare.is_none());
            alone.unwrap_or(&mut self.fresh).insert(key, label, text);
        }
    }
}
