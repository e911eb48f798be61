//! Weight that is set aside, since only the end of the input tells whether it is the weight to keep.
//!
//! A mark is one more frame at the end of a stack. So such weight is checked for overflow, and
//! joined from other threads, like any other.

use super::state::Builder;
use crate::diagnostics::{Account, Result};
use crate::model::{FrameKind, NameId, NodeId, Parts};

impl Builder<'_> {
    /// Only the roots of splitting are of this kind too, and none of those has a context.
    fn mark(&mut self, name: &[u8]) -> Result<NameId> {
        let parts = Parts { context: b"mark", ..Parts::of_kind(FrameKind::Group) };
        self.stacks.intern_parts(name, parts)
    }

    /// Where to add weight that is set aside for `node`, which is not the root. `keep_only_marked` must follow.
    pub(crate) fn marked(&mut self, node: NodeId, mark: &[u8]) -> Result<NodeId> {
        let mark = self.mark(mark)?;
        self.stacks.child(node, mark)
    }

    /// Drops all weight but that under these marks, which goes to its stacks. `omitted` is the
    /// account of each metric from now on.
    pub(crate) fn keep_only_marked(&mut self, marks: &[&[u8]], omitted: &[Account]) -> Result<()> {
        let marks: ahash::HashSet<u32> =
            marks.iter().map(|name| Ok(self.mark(name)?.0)).collect::<Result<_>>()?;
        let (old, mut new) = (&self.stacks.all, self.stacks.all.emptied());
        let is_mark = |node| node != NodeId::ROOT && marks.contains(&old.tree.label(node));
        let marks_below = old.tree.totals_of(|node| is_mark(node).into());
        let mut places = vec![NodeId::ROOT; old.tree.len()];
        for parent in old.tree.ids() {
            let place = places[parent.index()];
            for node in old.tree.children(parent).filter(|it| marks_below[it.index()] > 0) {
                if !is_mark(node) {
                    let label = new.frames.adopt_one(&old.frames, old.tree.label(node))?;
                    places[node.index()] = new.tree.child(place, label)?;
                    continue;
                }
                if old.tree.is_listed(node) {
                    new.tree.add(place, old.tree.weight(node))?;
                }
                for column in 1..old.columns.len() {
                    new.tree.add_in(column, place, old.tree.weight_in(column, node))?;
                }
            }
        }
        new.frames.has_lost_bytes = old.frames.has_lost_bytes;
        self.stacks.all = new;
        for (metric, &account) in self.offer.declared.iter_mut().zip(omitted) {
            metric.sums.omitted = account;
        }
        Ok(())
    }
}
