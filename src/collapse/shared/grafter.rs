//! Adds the rows that scouts found to the tree. It runs on one thread, so it does very little for each.

use std::ops::Range;
use std::sync::Arc;

use super::batch::{Batch, Row};
use super::name_cache::{NameCache, SharedNames};
use crate::diagnostics::Result;
use crate::model::{NameId, NodeId, Occurrences, Tree};

const MOST_EDGES: usize = 1 << 15;

#[derive(Clone, Copy)]
struct Level {
    node: NodeId,
    /// Bit `label % 64` is set for each child. A row whose bit is clear needs no search.
    child_labels: u64,
}

#[derive(Default)]
pub(crate) struct Grafter {
    names: SharedNames,
    path: Vec<Level>,
    /// A parent and a child that was lately found below it, by a hash of the parent and the label.
    edges: Vec<[NodeId; 2]>,
    searches: usize,
}

impl Grafter {
    /// The names that a scout can look up.
    pub fn brief(&mut self) -> Arc<NameCache> {
        self.names.lend()
    }

    /// Has `intern` find the labels that the scout did not. Returns the weight of the rows; or `None`
    /// if `intern` refuses a key, or the weight is too much for the tree.
    #[inline]
    pub fn resolve(
        &mut self,
        Batch { rows, keys }: &mut Batch,
        run: Range<usize>,
        text: &[u8],
        stacks: &mut Occurrences,
        mut intern: impl FnMut([&[u8]; 2], &mut Occurrences) -> Result<Option<NameId>>,
    ) -> Result<Option<u64>> {
        let mut weight = 0u128;
        for (row, key) in rows[run.clone()].iter_mut().zip(&keys[run]) {
            weight += u128::from(row.weight);
            if row.label < Row::UNIQUE {
                continue;
            }
            let may_repeat = row.label == Row::LOOK_UP;
            if may_repeat && let Some(label) = self.names.get(*key, text) {
                row.label = label;
                continue;
            }
            let Some(NameId(label)) = intern(key.pieces.map(|it| it.of(text)), stacks)? else {
                return Ok(None);
            };
            if may_repeat {
                self.names.insert(*key, label, text);
            }
            row.label = label;
        }
        Ok(u64::try_from(weight).ok().filter(|&it| stacks.total().checked_add(it).is_some()))
    }

    /// Adds resolved rows. `ancestors` are the parents of the first row and of any less deep, down
    /// to its own. `visit` gets each row's place in `rows`, its node, and whether that was listed.
    #[inline(always)]
    pub fn add(
        &mut self,
        rows: &[Row],
        ancestors: impl Iterator<Item = NodeId>,
        tree: &mut Tree,
        mut visit: impl FnMut(usize, NodeId, bool) -> Result<()>,
    ) -> Result<()> {
        let Some(first) = rows.first() else { return Ok(()) };
        self.path.clear();
        self.path.extend(ancestors.map(|node| Level { node, child_labels: u64::MAX }));
        let outermost = usize::from(first.depth) + 1 - self.path.len();
        // The edges take memory only where paths repeat.
        if self.edges.len() < self.searches.min(8 * tree.len()).clamp(1, MOST_EDGES) {
            self.edges = vec![[NodeId::ROOT; 2]; (4 * self.edges.len()).clamp(128, MOST_EDGES)];
        }
        for (index, row) in rows.iter().enumerate() {
            let (level, bit) = (usize::from(row.depth) - outermost, 1 << (row.label % 64));
            let Level { node: parent, child_labels } = self.path[level];
            let below = if child_labels & bit == 0 {
                self.path[level].child_labels |= bit;
                Level { node: tree.push(parent, row.label)?, child_labels: 0 }
            } else {
                self.path[level].child_labels = u64::MAX;
                self.search(parent, row.label, tree)?
            };
            match self.path.get_mut(level + 1) {
                Some(next) => *next = below,
                None => self.path.push(below),
            }
            visit(index, below.node, tree.add_and_list_if(below.node, row.weight, row.is_listed)?)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn search(&mut self, parent: NodeId, label: u32, tree: &mut Tree) -> Result<Level> {
        let key = (parent.index() as u64) << 32 | u64::from(label);
        let at = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize & (self.edges.len() - 1);
        let [known_parent, node] = self.edges[at];
        if known_parent == parent && tree.label(node) == label && node != NodeId::ROOT {
            return Ok(Level { node, child_labels: u64::MAX });
        }
        let old_length = tree.len();
        let node = tree.child(parent, label)?;
        let is_new = tree.len() > old_length;
        self.searches += usize::from(!is_new);
        self.edges[at] = [parent, node];
        Ok(Level { node, child_labels: if is_new { 0 } else { u64::MAX } })
    }

    /// The nodes of the last row that was added and of its ancestors, outermost first.
    pub fn path(&self) -> impl Iterator<Item = NodeId> {
        self.path.iter().map(|level| level.node)
    }
}
