//! The call paths of both sides as one tree of names, encoded as it is walked.

use std::cmp::Reverse;

use super::contents::{Contents, Side};
use crate::model::NodeId;
use crate::model::view::View;
use crate::scan::number::{common_divisor_of, push_leb128};

/// The nodes that have weight in or below them, depth first, with siblings in the order of their
/// names. The root is left out.
#[derive(Default)]
pub(super) struct Paths {
    pub count: usize,
    /// How many levels each lies above a child of the one before it.
    pub rises: Vec<u8>,
    /// A name is 0 where it is first used, and from then on one more than its place in `used`.
    pub codes: Vec<u8>,
    /// Ranks.
    pub used: Vec<u32>,
    /// For each metric and side. Times are often whole ticks, so the first number is what all were divided by.
    pub weights: Vec<Vec<u8>>,
    /// The roots that splitting added, counted from 1.
    pub parts: Vec<usize>,
    /// By side and node, for a side that has a timeline: the node here, counted from 1.
    pub places: Vec<Vec<u32>>,
}

/// Which frames are one, and their order.
pub(super) struct Labelling {
    pub count: usize,
    /// By side and frame.
    pub ranks: Vec<Vec<u32>>,
}

impl Labelling {
    /// Also gives the name that has each rank.
    pub fn by_name(contents: &Contents<'_>) -> (Self, Vec<u32>) {
        let mut by_rank = Vec::from_iter(contents.names.ids());
        by_rank.sort_unstable_by_key(|&label| contents.names.get(label));
        let mut ranks = vec![0; by_rank.len()];
        by_rank.iter().zip(0..).for_each(|(&label, rank)| ranks[label as usize] = rank);
        let of_side = |side: &Side<'_>| side.labels.iter().map(|&it| ranks[it as usize]).collect();
        (Self { count: ranks.len(), ranks: contents.sides.iter().map(of_side).collect() }, by_rank)
    }
}

/// A node of one side that is yet to be visited.
#[derive(Clone, Copy)]
struct Pending {
    /// Of its name, among all.
    rank: u32,
    depth: u32,
    side: u32,
    node: NodeId,
}

fn step_of(view: &View<'_>) -> u64 {
    common_divisor_of(view.nodes().map(|node| node.own())).max(1)
}

struct Walked<'a> {
    /// One for each metric.
    views: Vec<View<'a>>,
    steps: Vec<u64>,
    /// By node.
    has_weight: Vec<bool>,
    /// By frame.
    ranks: &'a [u32],
    is_split_root: Vec<bool>,
}

impl<'a> Walked<'a> {
    fn new(contents: &'a Contents<'_>, side: usize, ranks: &'a [u32]) -> Self {
        let views =
            Vec::from_iter((0..contents.metrics.len()).filter_map(|it| contents.view(side, it)));
        Self {
            steps: views.iter().map(step_of).collect(),
            has_weight: View::weighted_in_any(&views),
            ranks,
            is_split_root: views[0].frames().map(|frame| frame.kind.is_split_root()).collect(),
            views,
        }
    }

    #[inline]
    fn push_children(
        &self,
        Pending { depth, side, node, .. }: Pending,
        pending: &mut Vec<Pending>,
    ) {
        let children = self.views[0].node(node).into_iter().flat_map(|it| it.unsorted_children());
        for child in children.filter(|it| self.has_weight[it.id().index()]) {
            let rank = self.ranks[child.frame_index().unwrap_or_default()];
            pending.push(Pending { rank, depth: depth + 1, side, node: child.id() });
        }
    }

    fn is_split_root(&self, node: NodeId) -> bool {
        self.views[0]
            .node(node)
            .and_then(|it| it.frame_index())
            .is_some_and(|it| self.is_split_root[it])
    }
}

impl Paths {
    pub fn new(contents: &Contents<'_>, Labelling { count, ranks }: &Labelling) -> Self {
        let sides =
            Vec::from_iter(ranks.iter().enumerate().map(|(at, it)| Walked::new(contents, at, it)));
        let room_for = |view: View<'_>| vec![0; view.timeline().map_or(0, |_| view.nodes().len())];
        let mut paths = Self {
            places: contents.sides.iter().map(|side| room_for(side.stacks.view())).collect(),
            ..Self::default()
        };
        let columns = (0..contents.metrics.len())
            .flat_map(|metric| (0..sides.len()).map(move |side| (metric, side)));
        let columns = Vec::from_iter(columns.map(|(metric, side)| {
            (side as u32, &sides[side].views[metric], sides[side].steps[metric])
        }));
        paths.weights.resize(columns.len(), Vec::new());
        columns.iter().zip(&mut paths.weights).for_each(|(it, bytes)| push_leb128(it.2, bytes));

        let root = |side| Pending { rank: 0, depth: 0, side, node: NodeId::ROOT };
        let (mut namesakes, mut pending) =
            (Vec::from_iter((0..sides.len() as u32).map(root)), Vec::new());
        let (mut codes, mut below_last, mut open_parts) = (vec![0; *count], 1, 0);
        loop {
            let first = pending.len();
            namesakes
                .drain(..)
                .for_each(|it| sides[it.side as usize].push_children(it, &mut pending));
            pending[first..].sort_unstable_by_key(|it| Reverse(it.rank));
            let Some(&Pending { rank, depth, .. }) = pending.last() else { return paths };
            while let Some(next) = pending.pop_if(|it| (it.rank, it.depth) == (rank, depth)) {
                namesakes.push(next);
            }

            paths.count += 1;
            for Pending { side, node, .. } in &namesakes {
                paths.places[*side as usize]
                    .get_mut(node.index())
                    .into_iter()
                    .for_each(|it| *it = paths.count as u32);
            }
            push_leb128(
                (std::mem::replace(&mut below_last, depth + 1) - depth).into(),
                &mut paths.rises,
            );
            let code = &mut codes[rank as usize];
            push_leb128(*code, &mut paths.codes);
            if *code == 0 {
                paths.used.push(rank);
                *code = paths.used.len() as u64;
            }
            for (&(side, view, step), bytes) in columns.iter().zip(&mut paths.weights) {
                let nodes = namesakes
                    .iter()
                    .filter(|it| it.side == side)
                    .filter_map(|it| view.node(it.node));
                let weight: u64 = nodes.map(|node| node.own()).sum();
                push_leb128(if weight == 0 { 0 } else { weight / step }, bytes);
            }
            open_parts = open_parts.min(depth - 1);
            if open_parts + 1 == depth
                && namesakes.iter().any(|it| sides[it.side as usize].is_split_root(it.node))
            {
                paths.parts.push(paths.count);
                open_parts = depth;
            }
        }
    }
}
