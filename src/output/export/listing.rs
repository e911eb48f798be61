//! Stacks as lists of frame numbers, which is how both exports store them.

use crate::model::order::Rows;
use crate::model::{NodeId, Occurrences};

/// The stacks that have weight, in bytewise order. Frames are numbered from 0 in order of first
/// use, so the output never depends on how the map was filled.
pub(super) struct Listing<'a> {
    stacks: &'a Occurrences,
    parents: Vec<NodeId>,
    /// By label.
    numbers: Vec<Option<u64>>,
    pub leaves: Vec<NodeId>,
    /// By number.
    pub names: Vec<&'a str>,
}

impl<'a> Listing<'a> {
    pub fn new(stacks: &'a Occurrences) -> Self {
        let (tree, parents) = (&stacks.tree, stacks.tree.parents());
        let (mut numbers, mut names) = (vec![None; stacks.names.len()], Vec::new());
        let (mut rows, mut leaves) = (Rows::new(stacks), Vec::new());
        while let Some(row) = rows.next_row() {
            leaves.extend(Some(row.node).filter(|&node| tree.weight(node) > 0));
        }
        for node in leaves.iter().flat_map(|&leaf| ancestry(&parents, leaf)) {
            numbers[tree.label(node) as usize].get_or_insert_with(|| {
                names.push(stacks.names.text(tree.label(node)));
                names.len() as u64 - 1
            });
        }
        Self { stacks, parents, numbers, leaves, names }
    }

    /// The numbers of a stack's frames, leaf first.
    pub fn frames(&self, leaf: NodeId) -> impl Iterator<Item = u64> {
        let number = |node| self.numbers[self.stacks.tree.label(node) as usize];
        ancestry(&self.parents, leaf).filter_map(number)
    }
}

fn ancestry(parents: &[NodeId], leaf: NodeId) -> impl Iterator<Item = NodeId> {
    std::iter::successors(Some(leaf), |node| Some(parents[node.index()]))
        .take_while(|&node| node != NodeId::ROOT)
}
