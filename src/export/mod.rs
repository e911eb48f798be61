//! Writes a profile in another tool's format. Stacks of weight 0 are left out.
//!
//! ```
//! # #[cfg(feature = "pprof")] {
//! use collapse_any::{Format, Input, collapse::guess, export};
//!
//! let folder = guess::Folder::default();
//! let mut pprof = Vec::new();
//! export::pprof(&folder.read(Input::new(&b"main;parse 42\n"[..])?)?, &mut pprof)?;
//! assert_eq!(folder.read(Input::new(&pprof[..])?)?.stacks.total(), 42);
//! # }
//! # Ok::<(), collapse_any::Error>(())
//! ```

#[cfg(feature = "pprof")]
mod pprof;
#[cfg(feature = "json")]
mod speedscope;

#[cfg(feature = "pprof")]
pub use pprof::pprof;
#[cfg(feature = "json")]
pub use speedscope::speedscope;

use crate::occurrences::order::Rows;
use crate::{NodeId, Occurrences, Result};

/// Visits each stack in order, leaf first, as numbers of frames, and returns the name of each
/// number. They count from 0 in order of first use, so the output never depends on how the map
/// was filled.
fn for_each_stack(
    stacks: &Occurrences,
    mut visit: impl FnMut(&[u64], u64) -> Result<()>,
) -> Result<Vec<&str>> {
    let tree = &stacks.tree;
    let mut parents = vec![NodeId::ROOT; tree.len()];
    tree.ids()
        .for_each(|parent| tree.children(parent).for_each(|child| parents[child.index()] = parent));
    let mut numbers = vec![None; stacks.names.len()];
    let (mut names, mut frames, mut rows) = (Vec::new(), Vec::new(), Rows::new(stacks));
    while let Some(row) = rows.next_row() {
        let (mut node, weight) = (row.node, tree.weight(row.node));
        frames.clear();
        while weight > 0 && node != NodeId::ROOT {
            frames.push(*numbers[tree.label(node) as usize].get_or_insert_with(|| {
                names.push(stacks.names.text(tree.label(node)));
                names.len() as u64 - 1
            }));
            node = parents[node.index()];
        }
        if weight > 0 {
            visit(&frames, weight)?;
        }
    }
    Ok(names)
}
