//! The frames that splitting by thread or by label puts at the root of a sample's stack.

use super::stacks::Stacks;
use crate::diagnostics::Result;
use crate::engine::request::SplitBy;
use crate::model::{FrameKind, Interner, Parts, StackEnd};

/// Only an error message needs the labels' keys, so only this many are kept.
const MOST_KEYS: usize = 100;

#[derive(Default)]
pub(super) struct Roots {
    pub has_threads: bool,
    pub label_keys: Interner,
    scratch: Vec<u8>,
}

impl Roots {
    pub fn of_sample<K: AsRef<[u8]>, V: AsRef<[u8]>>(
        &mut self,
        split_by: &[SplitBy],
        thread: &[u8],
        labels: &[(K, V)],
        stacks: &mut Stacks,
    ) -> Result<StackEnd> {
        let mut at = StackEnd::ROOT;
        self.has_threads |= !thread.is_empty();
        for split in split_by {
            let (name, kind): (&[u8], _) = match split {
                SplitBy::Input => continue,
                SplitBy::Thread if thread.is_empty() => (b"[unknown thread]", FrameKind::Thread),
                SplitBy::Thread => (thread, FrameKind::Thread),
                SplitBy::Label(wanted) => {
                    spell_label(wanted, labels, &mut self.scratch);
                    for key in
                        labels.iter().filter(|it| !it.1.as_ref().is_empty()).map(|it| it.0.as_ref())
                    {
                        if self.label_keys.len() < MOST_KEYS || key == wanted.as_bytes() {
                            self.label_keys.intern(key)?;
                        }
                    }
                    (&self.scratch, FrameKind::Group)
                }
            };
            let name = stacks.intern_parts(name, Parts::of_kind(kind))?;
            at = stacks.descend(at, name)?;
        }
        Ok(at)
    }

    /// Takes over what another thread saw of the same input.
    pub fn join(&mut self, other: &Self) -> Result<()> {
        self.has_threads |= other.has_threads;
        let keys = &other.label_keys;
        keys.ids().try_for_each(|id| self.label_keys.intern(keys.get(id)).map(drop))
    }
}

/// A key with several values gets them all in one frame, since its weight must count once.
fn spell_label<K: AsRef<[u8]>, V: AsRef<[u8]>>(key: &str, labels: &[(K, V)], into: &mut Vec<u8>) {
    key.as_bytes().clone_into(into);
    let values = labels.iter().filter(|it| it.0.as_ref() == key.as_bytes()).map(|it| it.1.as_ref());
    for value in values.filter(|value| !value.is_empty()) {
        into.push(if into.len() == key.len() { b'=' } else { b',' });
        into.extend_from_slice(value);
    }
    if into.len() == key.len() {
        into.extend_from_slice(b"=[none]");
    }
}
