//! Weight that is set aside, since only the end of the input tells whether it is the weight to keep.
//!
//! A mark is one more frame at the end of a stack. So such weight is checked for overflow, and
//! joined from other threads, like any other.

use super::state::Builder;
use crate::diagnostics::{Account, Result};
use crate::model::{Frame, FrameKind, NameId, NodeId, Parts};

const MARK: &str = "mark";

impl Builder<'_> {
    /// Only the roots of splitting are of this kind too, and none of those has a context.
    fn mark(&mut self, name: &[u8]) -> Result<NameId> {
        let parts = Parts { context: MARK.as_bytes(), ..Parts::of_kind(FrameKind::Group) };
        self.stacks.intern_parts(name, parts)
    }

    /// Where to add weight that is set aside for `node`, which is not the root. `drop_marked` or
    /// `keep_only_marked` must follow.
    pub(crate) fn marked(&mut self, node: NodeId, mark: &[u8]) -> Result<NodeId> {
        let mark = self.mark(mark)?;
        self.stacks.child(node, mark)
    }

    pub(crate) fn drop_marked(&mut self) -> Result<()> {
        self.keep_weight_under(None)
    }

    /// Drops all weight but that under these marks, which goes to its stacks. `omitted` is the
    /// account of each metric from now on.
    pub(crate) fn keep_only_marked(&mut self, marks: &[&[u8]], omitted: &[Account]) -> Result<()> {
        let marks = marks.iter().map(|name| Ok(self.mark(name)?.0)).collect::<Result<Vec<_>>>()?;
        for (metric, &account) in self.offer.declared.iter_mut().zip(omitted) {
            metric.sums.omitted = account;
        }
        self.keep_weight_under(Some(&marks))
    }

    /// With `None`, it keeps the weight that has no mark.
    fn keep_weight_under(&mut self, marks: Option<&[u32]>) -> Result<()> {
        let (old, mut new) = (&self.stacks.all, self.stacks.all.emptied());
        let is_mark = |it: Frame<'_>| it.kind == FrameKind::Group && it.context == Some(MARK);
        let is_mark = Vec::from_iter(old.frames.iter().map(is_mark));
        let is_kept = |node| {
            node != NodeId::ROOT
                && old.has_any_weight(node)
                && marks.map_or(!is_mark[old.tree.label(node) as usize], |it| {
                    it.contains(&old.tree.label(node))
                })
        };
        let kept_below = old.tree.totals_of(|node| is_kept(node).into());
        let mut places = vec![NodeId::ROOT; old.tree.len()];
        for parent in old.tree.ids() {
            for node in old.tree.children(parent).filter(|it| kept_below[it.index()] > 0) {
                let (label, mut place) = (old.tree.label(node), places[parent.index()]);
                if !is_mark[label as usize] {
                    let label = new.frames.adopt_one(&old.frames, label)?;
                    place = new.tree.child(place, label)?;
                }
                places[node.index()] = place;
                if !is_kept(node) {
                    continue;
                }
                new.tree.add_and_list_if(place, old.tree.weight(node), old.tree.is_listed(node))?;
                for column in 1..old.columns.len() {
                    new.tree.add_in(column, place, old.tree.weight_in(column, node))?;
                }
            }
        }
        if let Some(timeline) = &old.timeline {
            let is_kept = Vec::from_iter(old.tree.ids().map(is_kept));
            new.timeline_mut()?
                .add_all(timeline, |node| is_kept[node].then(|| places[node].index()))?;
        }
        new.frames.has_lost_bytes = old.frames.has_lost_bytes;
        self.stacks.all = new;
        Ok(())
    }
}
