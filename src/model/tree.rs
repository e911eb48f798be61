//! A prefix tree of numbered labels, in one flat array.

use ahash::RandomState;
use hashbrown::HashTable;

use super::weights::Weights;
use crate::diagnostics::{Limit, Result, limits};
use crate::scan::vector::prefetch;

/// A call path in one [`Occurrences`](crate::Occurrences).
///
/// It is only an index, so using it with another map is the caller's mistake: that gives an error
/// if it is out of range there, and otherwise some other path. It never panics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(u32);

impl NodeId {
    pub(crate) const ROOT: Self = Self(0);

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }

    /// This node and its callers, without the root.
    pub(crate) fn ancestry(self, parents: &[NodeId]) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(self), |node| Some(parents[node.index()]))
            .take_while(|&node| node != Self::ROOT)
    }
}

/// The innermost frame of a stack that is being built, and how many frames the stack has.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StackEnd {
    pub node: NodeId,
    pub depth: usize,
}

impl StackEnd {
    pub const ROOT: Self = Self { node: NodeId::ROOT, depth: 0 };
}

impl Default for StackEnd {
    fn default() -> Self {
        Self::ROOT
    }
}

/// The root is nobody's child or sibling, so its number ends a list.
const NONE: u32 = 0;
/// The node has a row in the output, even if its weight is 0.
const LISTED: u32 = 1 << 31;
/// The node's children are in `Tree::first_edges` or `Tree::edges`.
const WIDE: u32 = 1 << 30;
const LABEL: u32 = WIDE - 1;
/// Most nodes have a few children, and walking those beats hashing and takes no memory.
const MOST_CHILDREN_WALKED: usize = 12;
/// A label may be any number from the input, so only low ones are places in a list.
const LISTED_LABELS: u32 = 1 << 20;

#[derive(Clone, Copy, Debug, Default)]
#[repr(C, packed(4))] // 20 bytes, not 24: nodes are most of the memory in use
struct Node {
    weight: u64,
    label_and_flags: u32,
    first_child: u32,
    next_sibling: u32,
}

#[derive(Clone, Copy, Debug)]
struct Edge {
    parent: u32,
    label: u32,
    child: u32,
}

fn edge_hash(state: &RandomState, parent: u32, label: u32) -> u64 {
    state.hash_one(u64::from(parent) << 32 | u64::from(label))
}

/// Siblings have distinct labels, and a parent's number is below its children's: so a loop over
/// `ids` goes top down, and in reverse bottom up, with no recursion.
#[derive(Clone, Debug)]
pub(crate) struct Tree {
    nodes: Vec<Node>,
    /// By label: its first wide parent, and that one's child. Many labels have no other.
    first_edges: Vec<[u32; 2]>,
    edges: HashTable<Edge>,
    state: RandomState,
    total: u64,
    /// The weights of every column but the first, which is in the nodes for speed.
    further: Vec<Weights>,
}

impl Default for Tree {
    fn default() -> Self {
        let (first_edges, edges, state) = Default::default();
        Self {
            nodes: vec![Node::default()],
            first_edges,
            edges,
            state,
            total: 0,
            further: Vec::new(),
        }
    }
}

impl Tree {
    /// The number of nodes, with the root.
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn total(&self) -> u64 {
        self.total
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + ExactSizeIterator + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    #[inline]
    pub fn label(&self, node: NodeId) -> u32 {
        self.nodes[node.index()].label_and_flags & LABEL
    }

    /// The node's own weight, without its children's.
    #[inline]
    pub fn weight(&self, node: NodeId) -> u64 {
        self.nodes[node.index()].weight
    }

    #[inline]
    pub fn is_listed(&self, node: NodeId) -> bool {
        self.nodes[node.index()].label_and_flags & LISTED != 0
    }

    #[inline]
    pub fn has_children(&self, node: NodeId) -> bool {
        self.nodes[node.index()].first_child != NONE
    }

    /// The newest child comes first.
    #[inline]
    pub fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let mut next = self.nodes[node.index()].first_child;
        std::iter::from_fn(move || {
            let child = (next != NONE).then_some(NodeId(next))?;
            next = self.nodes[child.index()].next_sibling;
            Some(child)
        })
    }

    #[inline(always)]
    pub fn prefetch(&self, node: NodeId) {
        prefetch(&self.nodes, node.index());
    }

    /// Prefetches a node, and those made just after it, which are mostly its subtree.
    #[inline(always)]
    pub fn prefetch_from(&self, node: NodeId) {
        (0..6).for_each(|line| prefetch(&self.nodes, node.index() + 3 * line));
    }

    /// Finds or creates a child.
    #[inline(always)]
    pub fn child(&mut self, parent: NodeId, label: u32) -> Result<NodeId> {
        if self.nodes[parent.index()].label_and_flags & WIDE != 0 {
            return self.child_of_wide(parent, label);
        }
        let mut walked = 0;
        let found =
            self.children(parent).inspect(|_| walked += 1).find(|&it| self.label(it) == label);
        let child = found.map_or_else(|| self.push(parent, label), Ok)?;
        if walked >= MOST_CHILDREN_WALKED {
            self.make_wide(parent);
        }
        Ok(child)
    }

    fn child_of_wide(&mut self, parent: NodeId, label: u32) -> Result<NodeId> {
        let found = match self.first_edges.get(label as usize) {
            None | Some([_, NONE]) if label < LISTED_LABELS => None,
            Some(&[first, child]) if first == parent.0 => Some(child),
            _ => {
                let is_wanted = |edge: &Edge| (edge.parent, edge.label) == (parent.0, label);
                self.edges
                    .find(edge_hash(&self.state, parent.0, label), is_wanted)
                    .map(|it| it.child)
            }
        };
        if let Some(child) = found {
            return Ok(NodeId(child));
        }
        let child = self.push(parent, label)?;
        self.index_edge(parent, child);
        Ok(child)
    }

    /// Creates a child that is known not to be there, below a node on which `child` was never called.
    #[inline(always)]
    pub fn push(&mut self, parent: NodeId, label: u32) -> Result<NodeId> {
        if self.nodes.len() == self.nodes.capacity() {
            self.grow()?;
        }
        let id = self.nodes.len() as u32;
        let next_sibling = self.nodes[parent.index()].first_child;
        self.nodes[parent.index()].first_child = id;
        self.nodes.push(Node { label_and_flags: label, next_sibling, ..Node::default() });
        Ok(NodeId(id))
    }

    #[cold]
    fn grow(&mut self) -> Result<()> {
        match self.nodes.len().min(limits::IDS.saturating_sub(self.nodes.len())) {
            0 => Err(Limit::Size.into()),
            more => Ok(self.nodes.try_reserve_exact(more).map_err(|_| Limit::Memory)?),
        }
    }

    #[cold]
    fn make_wide(&mut self, parent: NodeId) {
        self.nodes[parent.index()].label_and_flags |= WIDE;
        let mut child = self.nodes[parent.index()].first_child;
        while child != NONE {
            self.index_edge(parent, NodeId(child));
            child = self.nodes[child as usize].next_sibling;
        }
    }

    fn index_edge(&mut self, parent: NodeId, child: NodeId) {
        let edge = Edge { parent: parent.0, label: self.label(child), child: child.0 };
        if edge.label < LISTED_LABELS {
            self.first_edges.resize(self.first_edges.len().max(edge.label as usize + 1), [NONE; 2]);
            if let first @ [_, NONE] = &mut self.first_edges[edge.label as usize] {
                return *first = [edge.parent, edge.child];
            }
        }
        let hash = |edge: &Edge| edge_hash(&self.state, edge.parent, edge.label);
        self.edges.insert_unique(hash(&edge), edge, hash);
    }

    /// Adds weight and lists the node. The grand total is checked, so no partial sum overflows.
    #[inline]
    pub fn add(&mut self, node: NodeId, weight: u64) -> Result<()> {
        self.total = self.total.checked_add(weight).ok_or(Limit::Sum)?;
        let node = &mut self.nodes[node.index()];
        node.weight += weight;
        node.label_and_flags |= LISTED;
        Ok(())
    }

    /// As `add`, without a branch on whether there is anything to add. Returns whether the node was
    /// listed already.
    #[inline(always)]
    pub fn add_and_list_if(&mut self, node: NodeId, weight: u64, lists: bool) -> Result<bool> {
        self.total = self.total.checked_add(weight).ok_or(Limit::Sum)?;
        let node = &mut self.nodes[node.index()];
        let was_listed = node.label_and_flags & LISTED != 0;
        node.weight += weight;
        node.label_and_flags |= LISTED * u32::from(lists);
        Ok(was_listed)
    }

    /// Replaces a node's weight. At 0 the node is no longer listed.
    #[inline]
    pub fn set(&mut self, node: NodeId, weight: u64) -> Result<()> {
        let old = &mut self.nodes[node.index()];
        self.total -= old.weight;
        old.weight = 0;
        old.label_and_flags &= !LISTED;
        if weight > 0 { self.add(node, weight) } else { Ok(()) }
    }

    #[inline]
    pub fn weight_in(&self, column: usize, node: NodeId) -> u64 {
        match column.checked_sub(1) {
            None => self.weight(node),
            Some(at) => self.further.get(at).map_or(0, |weights| weights.get(node.index())),
        }
    }

    #[inline]
    pub fn total_in(&self, column: usize) -> u64 {
        match column.checked_sub(1) {
            None => self.total,
            Some(at) => self.further.get(at).map_or(0, Weights::total),
        }
    }

    /// A weight of 0 lists nothing.
    #[inline]
    pub fn add_in(&mut self, column: usize, node: NodeId, weight: u64) -> Result<()> {
        match (column.checked_sub(1), weight) {
            (_, 0) => Ok(()),
            (None, _) => self.add(node, weight),
            (Some(at), _) => {
                if self.further.len() <= at {
                    self.further.resize_with(at + 1, Weights::default);
                }
                self.further[at].add(node.index(), weight)
            }
        }
    }

    #[inline]
    pub fn set_in(&mut self, column: usize, node: NodeId, weight: u64) -> Result<()> {
        let Some(at) = column.checked_sub(1) else { return self.set(node, weight) };
        self.further.get_mut(at).into_iter().for_each(|weights| weights.clear(node.index()));
        self.add_in(column, node, weight)
    }

    /// Keeps only these of the further columns, in this order.
    pub fn keep_further(&mut self, columns: impl Iterator<Item = usize>) {
        let mut old = std::mem::take(&mut self.further);
        let take = |column: usize| old.get_mut(column - 1).map(std::mem::take).unwrap_or_default();
        self.further = columns.map(take).collect();
    }

    /// Gives every node another weight in a column. A stack that is listed stays so.
    pub fn replace_weights(
        &mut self,
        column: usize,
        mut new: impl FnMut(NodeId, u64) -> Result<u64>,
    ) -> Result<()> {
        for node in self.ids() {
            let (was_listed, weight) =
                (self.is_listed(node), new(node, self.weight_in(column, node))?);
            self.set_in(column, node, weight)?;
            self.add_and_list_if(node, 0, was_listed)?;
        }
        Ok(())
    }

    /// As `set` for every node that has weight. `round` must keep 0.
    pub fn round_weights(&mut self, round: impl Fn(u64) -> u64) -> Result<()> {
        let mut total = 0;
        for node in &mut self.nodes {
            let weight = round(node.weight);
            node.label_and_flags &= !(LISTED * u32::from(weight == 0 && node.weight > 0));
            node.weight = weight;
            total += u128::from(weight);
        }
        self.total = total.try_into().map_err(|_| Limit::Sum)?;
        Ok(())
    }

    /// Each node's weight with that of all below it, by index. The sum must be known to fit.
    pub fn totals_of(&self, weight: impl Fn(NodeId) -> u64) -> Vec<u64> {
        let mut totals = vec![0; self.len()];
        for node in self.ids().rev() {
            let below: u64 = self.children(node).map(|child| totals[child.index()]).sum();
            totals[node.index()] = weight(node) + below;
        }
        totals
    }

    /// The number of nodes in each subtree, by index.
    pub fn sizes(&self) -> Vec<u32> {
        let mut sizes = vec![0; self.len()];
        for node in self.ids().rev() {
            sizes[node.index()] = 1 + self.children(node).map(|it| sizes[it.index()]).sum::<u32>();
        }
        sizes
    }

    /// Each node's parent, by index. The root is its own.
    pub fn parents(&self) -> Vec<NodeId> {
        let mut parents = vec![NodeId::ROOT; self.len()];
        for parent in self.ids() {
            self.children(parent).for_each(|child| parents[child.index()] = parent);
        }
        parents
    }

    /// Every node but the root, depth first, with its depth. The outermost have depth 0.
    pub fn depth_first(&self) -> impl Iterator<Item = (NodeId, usize)> {
        self.depth_first_where(|_| true)
    }

    /// As `depth_first`, without the subtree of any node that is not wanted.
    pub fn depth_first_where(
        &self,
        is_wanted: impl Fn(NodeId) -> bool + Copy,
    ) -> impl Iterator<Item = (NodeId, usize)> {
        let children = move |node, depth| {
            self.children(node).filter(move |&it| is_wanted(it)).map(move |it| (it, depth))
        };
        let mut pending = Vec::from_iter(children(NodeId::ROOT, 0));
        std::iter::from_fn(move || {
            let (node, depth) = pending.pop()?;
            pending.extend(children(node, depth + 1));
            Some((node, depth))
        })
    }

    /// Creates every path of `other` here, without weights, and returns where each node went.
    pub fn graft(&mut self, other: &Tree, labels: &[u32]) -> Result<Vec<NodeId>> {
        let mut places = vec![NodeId::ROOT; other.len()];
        for parent in other.ids() {
            for child in other.children(parent) {
                let label = labels[other.label(child) as usize];
                places[child.index()] = self.child(places[parent.index()], label)?;
            }
        }
        Ok(places)
    }

    /// Adds `other`, whose label `n` is `labels[n]` here, and returns where each node went.
    pub fn merge(&mut self, other: &Tree, labels: &[u32]) -> Result<Vec<NodeId>> {
        self.total.checked_add(other.total).ok_or(Limit::Sum)?;
        let places = self.graft(other, labels)?;
        for node in other.ids().filter(|&node| other.is_listed(node)) {
            self.add(places[node.index()], other.weight(node))?;
        }
        Ok(places)
    }
}
