//! Which frames are drawn, and where.

use std::cmp::Reverse;

use super::graph::Graph;
use crate::model::NodeId;
use crate::model::view::{Node, View};

/// In pixels, around the picture and between its parts.
pub(super) const MARGIN: f64 = 12.0;
const THINNEST_PIXELS: f64 = 0.25;
/// With these, the graph of any profile opens at once in a browser.
const MOST_FRAMES: usize = 25_000;
const MOST_ROWS: usize = 1000;

#[derive(Clone, Copy)]
pub(super) struct Place {
    /// The root, which stands for all stacks, has depth 0.
    pub depth: usize,
    /// The weight to its left. In a comparison, both are [widths](Graph::width).
    pub offset: u64,
    pub weight: u64,
}

pub(super) struct PlacedFrame<'v, 'a> {
    pub node: Node<'v, 'a>,
    pub place: Place,
    /// The weight of the stacks that end in it.
    pub own: u64,
}

/// Where neighbouring callees were left out.
pub(super) struct Gap {
    pub place: Place,
    pub callees: usize,
    /// In a comparison: their weight before and after.
    pub sides: [u64; 2],
}

#[derive(Default)]
pub(super) struct Layout<'v, 'a> {
    /// Depth first, from the left.
    pub frames: Vec<PlacedFrame<'v, 'a>>,
    pub gaps: Vec<Gap>,
    pub left_out: usize,
}

/// A parent is no lighter than its child and has a lower depth, so it ranks first.
type Rank = (Reverse<u64>, usize);

impl Place {
    fn rank(&self) -> Rank {
        (Reverse(self.weight), self.depth)
    }
}

/// Siblings are in the order of their names, with one gap after them.
fn merged<'v, 'a>(graph: &Graph<'v, 'a>, is_drawn: &dyn Fn(Place) -> bool) -> Layout<'v, 'a> {
    let (root, mut layout) = (graph.view.root(), Layout::default());
    let mut pending = vec![(root, Place { depth: 0, offset: 0, weight: graph.width(root) })];
    while let Some((node, place)) = pending.pop() {
        let (first, below) = (pending.len(), Place { depth: place.depth + 1, weight: 0, ..place });
        let mut gap = Gap { place: below, callees: 0, sides: [0; 2] };
        for child in node.unsorted_children() {
            match (Place { weight: graph.width(child), ..below }) {
                Place { weight: 0, .. } => {}
                place if is_drawn(place) => pending.push((child, place)),
                Place { weight, .. } => {
                    (gap.place.weight, gap.callees) = (gap.place.weight + weight, gap.callees + 1);
                    gap.sides = [
                        gap.sides[0] + graph.total_before(child).unwrap_or(0),
                        gap.sides[1] + child.total(),
                    ];
                }
            }
        }
        pending[first..].sort_unstable_by_key(|(child, _)| Reverse(child.name()));
        for (_, place) in pending[first..].iter_mut().rev() {
            place.offset = gap.place.offset;
            gap.place.offset += place.weight;
        }
        layout.gaps.extend((gap.callees > 0).then_some(gap));
        layout.frames.push(PlacedFrame { node, place, own: node.own() });
    }
    layout.left_out = graph.view.nodes().skip(1).filter(|&it| graph.width(it) > 0).count() + 1
        - layout.frames.len();
    layout
}

/// A frame lasts while one stack after another holds it.
fn in_order<'v, 'a>(
    view: &'v View<'a>,
    sequence: &[(NodeId, u64)],
    is_drawn: &dyn Fn(Place) -> bool,
) -> Layout<'v, 'a> {
    let mut layout = Layout::default();
    // Each with the number of gaps that there were when it began.
    let (mut open, mut offset) = (Vec::<(PlacedFrame<'v, 'a>, usize)>::new(), 0);
    let stacks =
        sequence.iter().filter(|row| row.1 > 0).map(|&(id, weight)| (view.node(id), weight));
    for (leaf, weight) in [(Some(view.root()), 0)].into_iter().chain(stacks).chain([(None, 0)]) {
        let mut path = Vec::from_iter(std::iter::successors(leaf, Node::parent));
        let shared = open
            .iter()
            .take_while(|(frame, _)| path.pop_if(|it| it.id() == frame.node.id()).is_some())
            .count();
        while open.len() > shared
            && let Some((mut frame, gaps_before)) = open.pop()
        {
            frame.place.weight = offset - frame.place.offset;
            let (place, gaps_of_parent) = (frame.place, open.last().map_or(0, |parent| parent.1));
            if place.depth == 0 || is_drawn(place) {
                layout.frames.push(frame);
                continue;
            }
            layout.left_out += 1;
            layout.gaps.truncate(gaps_before);
            let is_beside = |gap: &&mut Gap| {
                gap.place.depth == place.depth
                    && gap.place.offset + gap.place.weight == place.offset
            };
            match layout.gaps[gaps_of_parent..].last_mut().filter(is_beside) {
                Some(gap) => {
                    (gap.place.weight, gap.callees) =
                        (gap.place.weight + place.weight, gap.callees + 1)
                }
                None => layout.gaps.push(Gap { place, callees: 1, sides: [0; 2] }),
            }
        }
        for node in path.into_iter().rev() {
            let place = Place { depth: open.len(), offset, weight: 0 };
            open.push((PlacedFrame { node, place, own: 0 }, layout.gaps.len()));
        }
        open.iter_mut().rev().take(1).for_each(|(leaf, _)| leaf.own += weight);
        offset += weight;
    }
    layout.frames.sort_unstable_by_key(|frame| (frame.place.offset, frame.place.depth));
    layout
}

impl<'v, 'a> Layout<'v, 'a> {
    /// With a `min_share`, in percent, no other limit holds.
    pub fn new(graph: &Graph<'v, 'a>, pixels: f64) -> Self {
        let lay_out = |is_drawn: &dyn Fn(Place) -> bool| match graph.sequence {
            Some(sequence) => in_order(graph.view, sequence, is_drawn),
            None => merged(graph, is_drawn),
        };
        let whole = graph.width(graph.view.root()) as f64;
        if let Some(least) = graph.options.min_share {
            return lay_out(&|place| place.weight as f64 * 100.0 / whole >= least);
        }
        let thinnest = (whole * THINNEST_PIXELS / pixels) as u64;
        let is_visible = |place: Place| place.weight >= thinnest && place.depth < MOST_ROWS;
        let layout = lay_out(&is_visible);
        if layout.frames.len() <= MOST_FRAMES {
            return layout;
        }
        let mut ranks = Vec::from_iter(layout.frames.iter().map(|frame| frame.place.rank()));
        let first_dropped = *ranks.select_nth_unstable(MOST_FRAMES).1;
        lay_out(&|place| is_visible(place) && place.rank() < first_dropped)
    }

    pub fn rows(&self) -> usize {
        let places =
            self.frames.iter().map(|it| it.place).chain(self.gaps.iter().map(|it| it.place));
        places.map(|place| place.depth + 1).max().unwrap_or(0)
    }
}
