//! Copies of an [`Occurrences`] with other frames. Every metric goes along.

use std::borrow::Cow;

use super::frame::Frame;
use super::frame_table::FrameTable;
use super::occurrences::Occurrences;
use super::tree::NodeId;
use crate::diagnostics::Result;

impl Occurrences {
    /// No frames and no stacks, but the same metrics.
    pub(crate) fn emptied(&self) -> Self {
        Self {
            columns: self.columns.clone(),
            is_reversed: self.is_reversed,
            sequence: self.sequence.as_ref().map(|_| Vec::new()),
            ..Self::default()
        }
    }

    /// Adds `other`, whose label `n` is `labels[n]` here. Returns where each of its nodes went.
    pub(crate) fn add_relabelled(&mut self, other: &Self, labels: &[u32]) -> Result<Vec<NodeId>> {
        let places = self.tree.merge(&other.tree, labels)?;
        self.add_further(other, &places, &places).map(|()| places)
    }

    /// Adds the further metrics, the sequence and the timeline of `other`, whose node `n` is `places[n]` here, if it
    /// is anywhere. Its counts of calls go by `call_places`.
    pub(crate) fn add_further<P>(
        &mut self,
        other: &Self,
        places: &[P],
        call_places: &[P],
    ) -> Result<()>
    where
        P: Copy + Into<Option<NodeId>>,
    {
        if let Some((ours, theirs)) = self.sequence.as_mut().zip(other.sequence.as_ref()) {
            let moved =
                |&(node, weight): &(NodeId, u64)| Some((places[node.index()].into()?, weight));
            ours.extend(theirs.iter().filter_map(moved));
        }
        if let Some(theirs) = &other.timeline {
            self.timeline_mut()?.add_all(theirs, |node| places[node].into().map(NodeId::index))?;
        }
        for (ours, theirs) in self.shared_columns(other) {
            let places = if self.columns[ours].is_weight() { places } else { call_places };
            for (node, &place) in other.tree.ids().zip(places) {
                if let Some(place) = place.into() {
                    self.tree.add_in(ours, place, other.tree.weight_in(theirs, node))?;
                }
            }
        }
        Ok(())
    }

    /// Whether a node's own stack has a row, or weight in a further metric.
    pub(crate) fn has_any_weight(&self, node: NodeId) -> bool {
        let has_weight =
            |at: usize| self.tree.weight_in(at, node) > 0 && self.columns[at].is_weight();
        self.tree.is_listed(node) || (1..self.columns.len()).any(has_weight)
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
        copy.add_relabelled(self, &labels).map(|_| copy)
    }

    /// As `relabelled`, in place. The tree is copied only if frames merge.
    pub(crate) fn relabel(
        &mut self,
        mut relabel: impl FnMut(&FrameTable, u32, &mut FrameTable) -> Result<u32>,
    ) -> Result<()> {
        let mut copy = self.emptied();
        let old = &self.frames;
        let labels = old.names.ids().map(|label| relabel(old, label, &mut copy.frames));
        let labels = labels.collect::<Result<Vec<_>>>()?;
        if labels.iter().copied().eq(old.names.ids()) {
            self.frames = copy.frames;
        } else {
            copy.add_relabelled(self, &labels)?;
            *self = copy;
        }
        Ok(())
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
        copy.add_further(self, &places, &places)?;
        *self = copy;
        Ok(())
    }

    /// Moves the weights of each listed stack to the node that `place` gives for it and its parent.
    pub(crate) fn move_leaves(
        &mut self,
        mut place: impl FnMut(&mut Self, NodeId, NodeId) -> Result<NodeId>,
    ) -> Result<()> {
        let old =
            Self { tree: self.tree.clone(), sequence: self.sequence.clone(), ..self.emptied() };
        let leaves =
            || old.tree.ids().zip(old.tree.parents()).filter(|it| old.tree.is_listed(it.0));
        leaves().try_for_each(|(leaf, _)| self.tree.set(leaf, 0))?;
        self.tree.keep_further(std::iter::empty());
        self.sequence.iter_mut().for_each(Vec::clear);
        let mut places = vec![None; old.tree.len()];
        for (leaf, parent) in leaves() {
            let node = place(self, leaf, parent)?;
            self.tree.add(node, old.tree.weight(leaf))?;
            places[leaf.index()] = Some(node);
        }
        self.add_further(&old, &places, &places)
    }
}
