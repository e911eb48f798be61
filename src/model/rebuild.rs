//! Copies of an [`Occurrences`] with other frames. Every metric goes along.

use std::borrow::Cow;

use super::columns::{Column, Weights};
use super::frame::Frame;
use super::frame_table::FrameTable;
use super::occurrences::Occurrences;
use super::tree::NodeId;
use crate::diagnostics::Result;

impl Occurrences {
    /// No frames and no stacks, but the same metrics.
    pub(crate) fn emptied(&self) -> Self {
        Self {
            unit: self.unit.clone(),
            rank: self.rank,
            columns: self.columns.iter().map(Column::emptied).collect(),
            calls: self.calls.as_ref().map(|_| Weights::default()),
            detail: self.detail,
            is_reversed: self.is_reversed,
            sequence: self.sequence.as_ref().map(|_| Vec::new()),
            ..Self::default()
        }
    }

    /// Adds `other`, whose label `n` is `labels[n]` here.
    pub(crate) fn add_relabelled(&mut self, other: &Self, labels: &[u32]) -> Result<()> {
        let places = self.tree.merge(&other.tree, labels)?;
        self.add_extras_moved(other, &places)?;
        self.add_calls_moved(other, &places)
    }

    /// Adds the further metrics and the sequence of `other`, whose node `n` is `places[n]` here, if it is anywhere.
    pub(crate) fn add_extras_moved<P>(&mut self, other: &Self, places: &[P]) -> Result<()>
    where
        P: Copy + Into<Option<NodeId>>,
    {
        if let Some((ours, theirs)) = self.sequence.as_mut().zip(other.sequence.as_ref()) {
            ours.extend(
                theirs
                    .iter()
                    .filter_map(|&(node, weight)| Some((places[node.index()].into()?, weight))),
            );
        }
        self.columns.iter_mut().try_for_each(|ours| {
            let theirs = other.columns.iter().find(|theirs| theirs.is_same_metric(ours));
            theirs.map_or(Ok(()), |theirs| ours.weights.add_moved(&theirs.weights, places))
        })
    }

    pub(crate) fn add_calls_moved<P>(&mut self, other: &Self, places: &[P]) -> Result<()>
    where
        P: Copy + Into<Option<NodeId>>,
    {
        let both = self.calls.as_mut().zip(other.calls.as_ref());
        both.map_or(Ok(()), |(ours, theirs)| ours.add_moved(theirs, places))
    }

    /// Whether a node's own stack has a row, or weight in a further metric.
    pub(crate) fn has_any_weight(&self, node: NodeId) -> bool {
        self.tree.is_listed(node) || self.columns.iter().any(|it| it.weights.get(node) > 0)
    }

    /// A copy in which each label is the frame that `relabel` makes of it in the new table.
    /// Stacks that become equal are summed.
    pub(crate) fn relabelled(
        &self,
        mut relabel: impl FnMut(u32, &mut FrameTable) -> Result<u32>,
    ) -> Result<Self> {
        let mut copy = self.emptied();
        let labels = self.frames.names.ids().map(|label| relabel(label, &mut copy.frames));
        let labels = labels.collect::<Result<Vec<_>>>()?;
        copy.add_relabelled(self, &labels).map(|()| copy)
    }

    /// The same stacks with one frame for each name, as folded text has them. A frame keeps the
    /// parts on which all frames of its name agree. It copies only if some differ.
    pub fn by_name(&self) -> Cow<'_, Self> {
        if !self.frames.has_parts() {
            return Cow::Borrowed(self);
        }
        let first = self.frames.first_of_each_name();
        if first.iter().copied().eq(self.frames.names.ids()) {
            return Cow::Borrowed(self);
        }
        let mut is_used = vec![false; first.len()];
        self.tree.ids().skip(1).for_each(|node| is_used[self.tree.label(node) as usize] = true);
        let mut common: Vec<Option<Frame<'_>>> = vec![None; first.len()];
        for label in self.frames.names.ids().filter(|&label| is_used[label as usize]) {
            let (frame, shared) =
                (self.frames.get(label), &mut common[first[label as usize] as usize]);
            *shared = Some(shared.map_or(frame, |shared| shared.common(frame)));
        }
        let merged = self.relabelled(|label, frames| {
            let first = first[label as usize];
            let frame = common[first as usize].unwrap_or_else(|| self.frames.get(first));
            frames.intern_parts(frame.name.as_bytes(), &frame.into())
        });
        Cow::Owned(merged.expect("merging frames passes no limit that the original kept"))
    }

    /// Puts the frame `label` into every stack, after its first `depth` frames.
    pub(crate) fn insert_level(&mut self, depth: usize, label: u32) -> Result<()> {
        let mut copy = Self { frames: std::mem::take(&mut self.frames), ..self.emptied() };
        let mut places = vec![NodeId::ROOT; self.tree.len()];
        let mut path = Vec::new();
        for (node, level) in self.tree.depth_first() {
            path.truncate(level);
            let mut parent = path.last().copied().unwrap_or(NodeId::ROOT);
            if level == depth {
                parent = copy.tree.child(parent, label)?;
            }
            let place = copy.tree.child(parent, self.tree.label(node))?;
            if self.tree.is_listed(node) {
                copy.tree.add(place, self.tree.weight(node))?;
            }
            places[node.index()] = place;
            path.push(place);
        }
        copy.add_extras_moved(self, &places)?;
        copy.add_calls_moved(self, &places)?;
        *self = copy;
        Ok(())
    }

    /// The stack of `node` again, below `root`. `parents` is from before any such copy.
    pub(crate) fn copy_below(
        &mut self,
        root: NodeId,
        node: NodeId,
        parents: &[NodeId],
    ) -> Result<NodeId> {
        if root == NodeId::ROOT {
            return Ok(node);
        }
        let labels: Vec<_> = node.ancestry(parents).map(|it| self.tree.label(it)).collect();
        labels.into_iter().try_rfold(root, |at, label| self.tree.child(at, label))
    }
}
