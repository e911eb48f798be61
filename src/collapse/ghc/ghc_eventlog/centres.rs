//! The cost centres that a log defines, and stacks of them.

use ahash::HashMap;

use crate::collapse::ghc::cost_centre;
use crate::diagnostics::{Result, WarningKind};
use crate::engine::Builder;
use crate::model::{FrameKind, NodeId, Parts};

pub(super) const DEFINITION: u16 = 161;
/// GHC keeps only this many of the innermost frames.
const MOST_FRAMES: usize = 255;

/// How a frame is named: as in the file that GHC writes beside the log.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Naming {
    TimeReport,
    HeapProfile,
}

#[derive(Default)]
pub(super) struct Centres {
    /// By number: the label, the module and the source, each ended by a NUL.
    texts: HashMap<u32, Vec<u8>>,
    scratch: Vec<u8>,
}

/// The stack that follows its depth at the start of `bytes`.
pub(super) fn counted_stack(bytes: &[u8]) -> Option<&[u8]> {
    let (&depth, numbers) = bytes.split_first()?;
    numbers.get(..4 * usize::from(depth))
}

impl Centres {
    pub fn define(&mut self, payload: &[u8]) {
        if let Some((number, texts)) = payload.split_first_chunk() {
            self.texts.insert(u32::from_be_bytes(*number), texts.to_vec());
        }
    }

    /// Goes down from `node` along a stack, which has the innermost number first.
    pub fn follow(
        &mut self,
        mut node: NodeId,
        stack: &[u8],
        naming: Naming,
        out: &mut Builder<'_>,
    ) -> Result<NodeId> {
        let Builder { stacks, notes, .. } = out;
        let numbers = stack.as_chunks().0.iter().map(|it| u32::from_be_bytes(*it));
        // The log leaves out the root that every stack has.
        let main = match naming {
            Naming::TimeReport => {
                Some(cost_centre::intern([b"MAIN", b"MAIN", b""], &mut self.scratch, stacks)?)
            }
            Naming::HeapProfile => stack.is_empty().then(|| stacks.intern("MAIN")).transpose()?,
        };
        node = main.map_or(Ok(node), |main| stacks.child(node, main))?;
        if numbers.len() == MOST_FRAMES {
            notes.warn(
                WarningKind::Structure,
                None,
                "GHC cut a stack at 255 frames; its callers are `[cut]`",
            );
            let cut = stacks.intern_with(b"[cut]", || Parts::of_kind(FrameKind::Placeholder))?;
            node = stacks.child(node, cut)?;
        }
        for number in numbers.rev() {
            let name = match self.texts.get(&number) {
                Some(texts) => {
                    let mut texts = texts.split(|&byte| byte == 0);
                    let [label, module, source] =
                        [(); 3].map(|()| texts.next().unwrap_or_default());
                    match naming == Naming::TimeReport || label == b"CAF" {
                        true => {
                            cost_centre::intern([module, label, source], &mut self.scratch, stacks)?
                        }
                        false => stacks
                            .intern_with(label, || cost_centre::parts([module, label, source]))?,
                    }
                }
                None => {
                    notes.warn(
                        WarningKind::Structure,
                        None,
                        format_args!("cost centre {number} is not defined"),
                    );
                    stacks.intern(format!("[cost centre {number}]"))?
                }
            };
            node = stacks.child(node, name)?;
        }
        Ok(node)
    }
}
