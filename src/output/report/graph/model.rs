//! TotalAndCalls a call tree into nodes and edges.

use std::cmp::Reverse;

use ahash::HashMap;

use crate::model::view::{Frame, FrameKind, Node, View};
use crate::model::{NodeId, Profile};
use crate::output::report::inclusive_total::InclusiveTotal;

#[derive(Clone, Copy, Default)]
pub(super) struct TotalAndCalls {
    pub total: InclusiveTotal,
    pub calls: u64,
}

impl TotalAndCalls {
    fn enter(&mut self, total: u64, calls: u64) {
        self.total.enter(total);
        self.calls = self.calls.saturating_add(calls);
    }
}

pub(super) struct GraphNode<'a> {
    pub function: &'a str,
    pub context: String,
    pub own: u64,
    pub sums: TotalAndCalls,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Edge {
    pub from: usize,
    pub to: usize,
    /// It passes through nodes that were left out.
    pub is_indirect: bool,
}

#[derive(Default)]
pub(super) struct LeftOut {
    pub nodes: usize,
    pub own_weight: u64,
    pub edges: usize,
}

pub(super) struct Graph<'a> {
    /// By function, then context.
    pub nodes: Vec<GraphNode<'a>>,
    pub edges: Vec<(Edge, TotalAndCalls)>,
    pub left_out: LeftOut,
    pub has_calls: bool,
}

/// More characters than a label shows at either end of a long context.
const SHOWN_AT_EACH_END: usize = 800;

/// The contexts, as a tree of their parts between slashes: as strings they would take memory
/// quadratic in the depth. Context 0 is the empty one; context `n` is `parts[n - 1]`.
#[derive(Default)]
struct Contexts<'a> {
    parts: Vec<(usize, &'a str)>,
    /// The length and a hash of each text: an order that is the same however the tree was filled.
    ranks: Vec<(usize, u64)>,
    numbers: HashMap<(usize, &'a str), usize>,
    /// For each, its length in characters, and the outer context that holds all of its text that is
    /// shown before the gap.
    starts: Vec<(usize, usize)>,
}

impl<'a> Contexts<'a> {
    fn extend(&mut self, outer: usize, info: &'a str) -> usize {
        info.split('/').fold(outer, |outer, part| {
            *self.numbers.entry((outer, part)).or_insert_with(|| {
                let (length, hash) = outer.checked_sub(1).map_or((0, 0), |at| self.ranks[at]);
                let mix =
                    |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
                self.ranks.push((length + 1 + part.len(), part.bytes().chain([0]).fold(hash, mix)));
                self.parts.push((outer, part));
                let (characters, start) = outer.checked_sub(1).map_or((0, 0), |at| self.starts[at]);
                let start = if characters > SHOWN_AT_EACH_END { start } else { self.parts.len() };
                self.starts.push((characters + 1 + part.chars().count(), start));
                self.parts.len()
            })
        })
    }

    /// The last parts of a context, as many as make `characters`.
    fn end_of(&self, mut context: usize, characters: usize) -> String {
        let length = |context: usize| context.checked_sub(1).map_or(0, |at| self.starts[at].0);
        let (whole, mut parts) = (length(context), Vec::new());
        while context > 0 && whole - length(context) < characters {
            parts.push(self.parts[context - 1].1);
            context = self.parts[context - 1].0;
        }
        parts.reverse();
        parts.join("/")
    }

    /// A long one lacks some of the middle that its label would leave out anyway.
    fn text(&self, context: usize) -> String {
        match context.checked_sub(1).map(|at| self.starts[at]) {
            Some((characters, start)) if characters > 4 * SHOWN_AT_EACH_END && start != context => {
                self.end_of(start, usize::MAX) + "/" + &self.end_of(context, SHOWN_AT_EACH_END)
            }
            _ => self.end_of(context, usize::MAX),
        }
    }
}

/// A tree node that is being visited, as the edges see it.
#[derive(Clone, Copy, Default)]
struct OpenCall {
    edge_in: Option<Edge>,
    nearest_shown: Option<usize>,
    is_left_out: bool,
}

struct CallTree<'a> {
    view: View<'a>,
    has_calls: bool,
}

/// Every node, before any is left out, and which of them each node of the tree belongs to.
#[derive(Default)]
struct AllNodes<'a> {
    nodes: Vec<GraphNode<'a>>,
    contexts: Contexts<'a>,
    context_of: Vec<usize>,
    of_tree_node: Vec<usize>,
}

impl<'a> CallTree<'a> {
    /// Without call counts, a subtree without weight has nothing to show.
    fn walk(&self) -> impl Iterator<Item = (Node<'_, 'a>, usize)> {
        self.view.walk().filter(|(node, _)| self.has_calls || node.total() > 0)
    }

    fn enter(&self, node: Node<'_, '_>, sums: &mut TotalAndCalls) {
        sums.enter(node.total(), node.calls().unwrap_or(0));
    }

    fn all_nodes(&self) -> AllNodes<'a> {
        let mut all = AllNodes::default();
        let site = |frame: Frame<'a>| match frame.kind {
            FrameKind::Timer if self.has_calls => {
                (frame.function, frame.context.unwrap_or_default())
            }
            _ => (frame.name, ""),
        };
        let sites: Vec<_> = self.view.frames().map(site).collect();
        let mut numbers = HashMap::default();
        // For each open level: its node, its context, and the last info in that context.
        let mut path: Vec<(usize, usize, &str)> = Vec::new();
        for (tree_node, depth) in self.walk() {
            path.drain(depth..).for_each(|(node, ..)| all.nodes[node].sums.total.leave());
            let (function, info) = sites[tree_node.frame_index().unwrap_or_default()];
            let (_, mut context, mut last_info) = path.last().copied().unwrap_or_default();
            if !info.is_empty() && info != last_info {
                (context, last_info) = (all.contexts.extend(context, info), info);
            }
            let node = *numbers.entry((function, context)).or_insert_with(|| {
                let sums = TotalAndCalls::default();
                all.nodes.push(GraphNode { function, context: String::new(), own: 0, sums });
                all.context_of.push(context);
                all.nodes.len() - 1
            });
            all.nodes[node].own += tree_node.as_leaf(depth);
            self.enter(tree_node, &mut all.nodes[node].sums);
            let index = tree_node.id().index();
            all.of_tree_node.resize(all.of_tree_node.len().max(index + 1), 0);
            all.of_tree_node[index] = node;
            path.push((node, context, last_info));
        }
        all
    }

    /// `shown` gives the final number of a tree node's node, unless that was left out.
    fn edges(&self, shown: impl Fn(NodeId) -> Option<usize>) -> Vec<(Edge, TotalAndCalls)> {
        let mut edges: HashMap<Edge, TotalAndCalls> = HashMap::default();
        let mut path: Vec<OpenCall> = Vec::new();
        for (tree_node, depth) in self.walk() {
            for edge in path.drain(depth..).filter_map(|level| level.edge_in) {
                edges.entry(edge).or_default().total.leave();
            }
            let OpenCall { nearest_shown, is_left_out, .. } =
                path.last().copied().unwrap_or_default();
            let Some(to) = shown(tree_node.id()) else {
                path.push(OpenCall { edge_in: None, nearest_shown, is_left_out: true });
                continue;
            };
            let edge_in = nearest_shown.map(|from| Edge { from, to, is_indirect: is_left_out });
            if let Some(edge) = edge_in {
                self.enter(tree_node, edges.entry(edge).or_default());
            }
            path.push(OpenCall { edge_in, nearest_shown: Some(to), is_left_out: false });
        }
        edges.into_iter().collect()
    }
}

impl<'a> Graph<'a> {
    pub fn new(profile: &'a Profile, node_count: usize) -> Self {
        let view = profile.stacks.view();
        let tree = CallTree { has_calls: view.root().calls().is_some(), view };
        let AllNodes { nodes, contexts, context_of, of_tree_node } = tree.all_nodes();

        let mut numbers = vec![None; nodes.len()];
        let mut kept: Vec<_> = nodes.into_iter().enumerate().collect();
        let mut left_out = LeftOut::default();
        if node_count > 0 && kept.len() > node_count {
            kept.select_nth_unstable_by_key(node_count, |(index, node)| {
                let context = context_of[*index].checked_sub(1).map(|at| contexts.ranks[at]);
                (Reverse((node.sums.total.weight, node.own)), node.function, context)
            });
            left_out.nodes = kept.len() - node_count;
            left_out.own_weight = kept.drain(node_count..).map(|(_, node)| node.own).sum();
        }
        kept.iter_mut().for_each(|(index, node)| node.context = contexts.text(context_of[*index]));
        kept.sort_by(|(_, a), (_, b)| (a.function, &a.context).cmp(&(b.function, &b.context)));
        kept.iter().enumerate().for_each(|(number, (index, _))| numbers[*index] = Some(number));

        let mut edges = tree.edges(|tree_node| numbers[of_tree_node[tree_node.index()]]);
        if left_out.nodes > 0 {
            left_out.edges = thin_out(&mut edges, kept.len());
        }
        edges.sort_by_key(|&(edge, _)| edge);
        let nodes = kept.into_iter().map(|(_, node)| node).collect();
        Self { nodes, edges, left_out, has_calls: tree.has_calls }
    }
}

/// A dense graph cannot be read, and takes `dot` minutes. Keeps each node's heaviest way in and
/// twice as many other edges as there are nodes; returns how many it dropped.
fn thin_out(edges: &mut Vec<(Edge, TotalAndCalls)>, nodes: usize) -> usize {
    edges.sort_by_key(|&(edge, sums)| (Reverse(sums.total.weight), edge));
    let (before, mut spare) = (edges.len(), 0..2 * nodes);
    let mut is_reached = vec![false; nodes];
    edges.retain(|(edge, _)| {
        let is_first = edge.from != edge.to && !std::mem::replace(&mut is_reached[edge.to], true);
        is_first || spare.next().is_some()
    });
    before - edges.len()
}
