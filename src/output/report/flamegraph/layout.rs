//! Which frames are drawn, and where.

use std::cmp::Reverse;

use crate::model::view::{Node, View};

const THINNEST_PIXELS: f64 = 0.25;
/// With these, the graph of any profile opens at once in a browser.
const MOST_FRAMES: usize = 25_000;
const MOST_ROWS: usize = 1000;

pub(super) struct Frame<'v, 'a> {
    pub node: Node<'v, 'a>,
    /// The root, which stands for all stacks, has depth 0.
    pub depth: usize,
    /// The weight to its left.
    pub offset: u64,
}

pub(super) struct Layout<'v, 'a> {
    /// Depth first, with siblings in the order of their names.
    pub frames: Vec<Frame<'v, 'a>>,
    pub rows: usize,
    pub left_out: usize,
}

pub(super) fn lay_out<'v, 'a>(view: &'v View<'a>, pixels: f64) -> Layout<'v, 'a> {
    let thinnest = ((view.root().total() as f64 * THINNEST_PIXELS / pixels) as u64).max(1);
    let mut frames = Vec::new();
    let mut pending = vec![Frame { node: view.root(), depth: 0, offset: 0 }];
    while let Some(frame) = pending.pop() {
        let mut offset = frame.offset + frame.node.total() - frame.node.own();
        for node in frame.node.children().rev() {
            offset -= node.total();
            if node.total() >= thinnest && frame.depth + 1 < MOST_ROWS {
                pending.push(Frame { node, depth: frame.depth + 1, offset });
            }
        }
        frames.push(frame);
    }
    if frames.len() > MOST_FRAMES {
        // A parent is no lighter than its child and has a lower depth, so it ranks first.
        let rank = |frame: &Frame<'_, '_>| (Reverse(frame.node.total()), frame.depth, frame.offset);
        let mut ranks: Vec<_> = frames.iter().map(rank).collect();
        let first_dropped = *ranks.select_nth_unstable(MOST_FRAMES).1;
        frames.retain(|frame| rank(frame) < first_dropped);
    }
    let rows = frames.iter().map(|frame| frame.depth + 1).max().unwrap_or(0);
    let left_out = view.walk().filter(|(node, _)| node.total() > 0).count() + 1 - frames.len();
    Layout { frames, rows, left_out }
}
