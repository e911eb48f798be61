//! Stacks as lists of frame numbers, which is how speedscope stores them.

use crate::model::view::{Frame, Node, View};

/// The stacks that have weight, in the order of folded text. Frames are numbered from 0 in order of
/// first use, so the output never depends on how the map was filled.
pub(super) struct Listing<'v, 'a> {
    /// By frame index.
    numbers: Vec<Option<u64>>,
    pub leaves: Vec<Node<'v, 'a>>,
    /// By number.
    pub frames: Vec<Frame<'a>>,
}

/// A node and its callers, leaf first.
pub(super) fn ancestry<'v, 'a>(leaf: Node<'v, 'a>) -> impl Iterator<Item = Node<'v, 'a>> {
    std::iter::successors(Some(leaf), Node::parent).filter(|node| node.frame_index().is_some())
}

impl<'v, 'a> Listing<'v, 'a> {
    /// `is_frame` tells the frames of a stack from those that the export shows in another way.
    pub fn new(view: &'v View<'a>, is_frame: impl Fn(Node<'v, 'a>) -> bool) -> Self {
        let leaves = view.nodes_in_order(|node| node.own() > 0);
        let (mut numbers, mut frames) = (vec![None; view.frames().len()], Vec::new());
        let mut is_seen = vec![false; numbers.len()];
        for node in leaves.iter().flat_map(|&leaf| ancestry(leaf)) {
            let index = node.frame_index().unwrap_or_default();
            if !std::mem::replace(&mut is_seen[index], true) && is_frame(node) {
                numbers[index] = Some(frames.len() as u64);
                frames.push(node.frame());
            }
        }
        Self { numbers, leaves, frames }
    }

    /// The numbers of a stack's frames, leaf first.
    pub fn numbers(&self, leaf: Node<'v, 'a>) -> impl Iterator<Item = u64> {
        ancestry(leaf).filter_map(|node| self.numbers[node.frame_index()?])
    }
}
