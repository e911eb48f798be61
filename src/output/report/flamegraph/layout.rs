//! Which frames are drawn, and where.

use std::cmp::Reverse;

use crate::model::{NodeId, Occurrences};

const THINNEST_PIXELS: f64 = 0.25;
/// With these, the graph of any profile opens at once in a browser.
const MOST_FRAMES: usize = 25_000;
const MOST_ROWS: usize = 1000;

pub(super) struct Frame {
    pub node: NodeId,
    /// The root, which stands for all stacks, has depth 0.
    pub depth: usize,
    /// The weight to its left.
    pub offset: u64,
}

pub(super) struct Layout {
    /// Depth first, with siblings in the order of their names.
    pub frames: Vec<Frame>,
    pub rows: usize,
    pub left_out: usize,
}

pub(super) fn lay_out(stacks: &Occurrences, totals: &[u64], pixels: f64) -> Layout {
    let tree = &stacks.tree;
    let total = |node: NodeId| totals[node.index()];
    let thinnest = ((stacks.total() as f64 * THINNEST_PIXELS / pixels) as u64).max(1);
    let mut frames = Vec::new();
    let mut pending = vec![Frame { node: NodeId::ROOT, depth: 0, offset: 0 }];
    let mut children = Vec::new();
    while let Some(frame) = pending.pop() {
        children.clear();
        children.extend(tree.children(frame.node).filter(|&child| total(child) > 0));
        children.sort_unstable_by_key(|&child| Reverse(stacks.names.get(tree.label(child))));
        let mut offset = frame.offset + total(frame.node) - tree.weight(frame.node);
        for &node in &children {
            offset -= total(node);
            if total(node) >= thinnest && frame.depth + 1 < MOST_ROWS {
                pending.push(Frame { node, depth: frame.depth + 1, offset });
            }
        }
        frames.push(frame);
    }
    if frames.len() > MOST_FRAMES {
        // A parent is no lighter than its child and has a lower depth, so it ranks first.
        let rank = |frame: &Frame| (Reverse(total(frame.node)), frame.depth, frame.offset);
        let mut ranks: Vec<_> = frames.iter().map(rank).collect();
        let first_dropped = *ranks.select_nth_unstable(MOST_FRAMES).1;
        frames.retain(|frame| rank(frame) < first_dropped);
    }
    let rows = frames.iter().map(|frame| frame.depth + 1).max().unwrap_or(0);
    let left_out = tree.ids().skip(1).filter(|&node| total(node) > 0).count() + 1 - frames.len();
    Layout { frames, rows, left_out }
}
