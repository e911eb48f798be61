//! A read-only view of a profile's tree. The reports are written on it.
//!
//! ```
//! let mut stacks = collapse_any::Occurrences::new();
//! stacks.insert(["main", "parse", "lex"], 30)?;
//! stacks.insert(["main", "parse"], 12)?;
//!
//! let view = stacks.view();
//! let parse = view.find(["main", "parse"]).unwrap();
//! assert_eq!((parse.own(), parse.total()), (12, 42));
//! assert_eq!(Vec::from_iter(parse.children().map(|child| child.frame().name)), ["lex"]);
//! # Ok::<(), collapse_any::Error>(())
//! ```

use std::fmt;
use std::sync::OnceLock;

pub use super::frame::{Frame, FrameKind};
use super::metric::Quantity;
use super::occurrences::Occurrences;
use super::order::Order;
use super::tree::NodeId;
use crate::diagnostics::Unit;

/// The tree of an [`Occurrences`], in one of its metrics.
///
/// If parts were kept, siblings can have one name and differ in a part.
/// [`Occurrences::by_name`] merges those.
#[derive(Clone, Debug)]
pub struct View<'a> {
    stacks: &'a Occurrences,
    column: usize,
    /// The column that counts calls.
    calls: Option<usize>,
    totals: OnceLock<Vec<u64>>,
    parents: OnceLock<Vec<NodeId>>,
}

impl Occurrences {
    /// A view in the main metric. The first total that is asked of it takes one pass over the tree.
    pub fn view(&self) -> View<'_> {
        View::new(self, 0)
    }

    /// A view in one of the [other metrics](Self::other_metrics).
    pub fn view_of(&self, metric: &str) -> Option<View<'_>> {
        let column = (1..self.columns.len()).find(|&at| self.columns[at].name == metric)?;
        Some(View::new(self, column))
    }

    /// A view in each metric, with its name (`None` for the main one) and its place in the input.
    #[cfg(feature = "pprof")]
    pub(crate) fn views(&self) -> impl Iterator<Item = (View<'_>, Option<&str>, usize)> {
        let weights = self.columns.iter().enumerate().filter(|(_, column)| column.is_weight());
        weights.map(|(at, column)| {
            (View::new(self, at), (at > 0).then_some(&*column.name), column.rank)
        })
    }
}

impl<'a> View<'a> {
    pub(crate) fn new(stacks: &'a Occurrences, column: usize) -> Self {
        let calls = stacks.columns.iter().position(|column| !column.is_weight());
        Self { stacks, column, calls, totals: OnceLock::new(), parents: OnceLock::new() }
    }

    #[inline]
    fn totals(&self) -> &[u64] {
        self.totals.get_or_init(|| self.stacks.tree.totals_of(|node| self.own(node)))
    }

    /// By node: the sum of some weight over it and all below it. That must be known to fit.
    pub(crate) fn totals_of(&self, weight: impl Fn(NodeId) -> u64) -> Vec<u64> {
        self.stacks.tree.totals_of(weight)
    }

    #[inline]
    fn own(&self, node: NodeId) -> u64 {
        self.stacks.tree.weight_in(self.column, node)
    }

    /// What the weights count.
    pub fn unit(&self) -> &'a Unit {
        &self.stacks.columns[self.column].unit
    }

    /// What the weights measure.
    pub fn quantity(&self) -> Quantity {
        self.stacks.columns[self.column].quantity
    }

    /// The weight of waiting threads that the format left out.
    pub fn idle(&self) -> u64 {
        self.stacks.columns[self.column].idle
    }

    /// Whether each stack has its leaf first, as after [`reverse`](crate::transform::Options::reverse).
    pub fn is_reversed(&self) -> bool {
        self.stacks.is_reversed
    }

    /// Each stack with its weight in the main metric, in the order of the input, if that was kept.
    pub(crate) fn sequence(&self) -> Option<&'a [(NodeId, u64)]> {
        self.stacks.sequence.as_deref()
    }

    #[cfg(feature = "html")]
    pub(crate) fn timeline(&self) -> Option<&'a super::timeline::Timeline> {
        self.stacks.timeline.as_deref()
    }

    /// The empty stack, whose total is that of the profile. Its frame has an empty name.
    pub fn root(&self) -> Node<'_, 'a> {
        Node { view: self, id: NodeId::ROOT }
    }

    /// The node with an [`id`](Node::id) from any view of the same tree, such as the other side
    /// of a [`Diff`](crate::differential::Diff).
    #[inline]
    pub fn node(&self, id: NodeId) -> Option<Node<'_, 'a>> {
        (id.index() < self.stacks.tree.len()).then_some(Node { view: self, id })
    }

    /// The node at a path of names, outermost first.
    pub fn find(&self, path: impl IntoIterator<Item: AsRef<str>>) -> Option<Node<'_, 'a>> {
        path.into_iter().try_fold(self.root(), |parent, name| {
            let named = parent.unsorted_children().filter(|child| child.name() == name.as_ref());
            named.min_by_key(Node::sort_key)
        })
    }

    /// Every node, in the order of their ids: the root first, and each caller before its callees.
    pub(crate) fn nodes(&self) -> impl ExactSizeIterator<Item = Node<'_, 'a>> {
        self.stacks.tree.ids().map(|id| Node { view: self, id })
    }

    /// Every node but the root, depth first, with its depth. The outermost have depth 0, and
    /// siblings come in no particular order.
    pub fn walk(&self) -> impl Iterator<Item = (Node<'_, 'a>, usize)> {
        self.stacks.tree.depth_first().map(|(id, depth)| (Node { view: self, id }, depth))
    }

    /// As `walk`, without the subtrees that have no weight.
    pub(crate) fn walk_weighted(&self) -> impl Iterator<Item = (Node<'_, 'a>, usize)> {
        let totals = self.totals();
        let nodes = self.stacks.tree.depth_first_where(move |id| totals[id.index()] > 0);
        nodes.map(|(id, depth)| (Node { view: self, id }, depth))
    }

    /// By node: whether any of these views of one tree has weight in or below it.
    #[cfg(any(feature = "html", feature = "pprof"))]
    pub(crate) fn weighted_in_any(views: &[Self]) -> Vec<bool> {
        let Some(tree) = views.first().map(|it| &it.stacks.tree) else { return Vec::new() };
        let mut has_weight = vec![false; tree.len()];
        for node in tree.ids().rev() {
            has_weight[node.index()] = views.iter().any(|view| view.own(node) > 0)
                || tree.children(node).any(|child| has_weight[child.index()]);
        }
        has_weight
    }

    /// As `walk`, with siblings in the order of their frames, and only through the nodes that are wanted.
    #[cfg(feature = "pprof")]
    pub(crate) fn walk_in_order(
        &self,
        is_wanted: &[bool],
    ) -> impl Iterator<Item = (Node<'_, 'a>, usize)> {
        let Occurrences { frames, tree, .. } = self.stacks;
        let (order, mut pending, mut last) =
            (Order::of_listed(frames), Vec::new(), (NodeId::ROOT, 0));
        std::iter::from_fn(move || {
            let (first, children) = (pending.len(), tree.children(last.0));
            pending.extend(
                children
                    .filter(|it| is_wanted[it.index()])
                    .map(|it| (order.rank_of(tree.label(it)), it, last.1)),
            );
            pending[first..].sort_unstable_by_key(|it| std::cmp::Reverse(it.0));
            let (_, id, depth) = pending.pop()?;
            last = (id, depth + 1);
            Some((Node { view: self, id }, depth))
        })
    }

    /// The distinct frames, in the order of [`Node::frame_index`]. Some may be in no stack.
    pub fn frames(&self) -> impl ExactSizeIterator<Item = Frame<'a>> + use<'a> {
        self.stacks.frames.iter()
    }

    /// The name of the frame at a [`Node::frame_index`].
    pub(crate) fn frame_name(&self, index: usize) -> &'a str {
        self.stacks.frames.names.text(index as u32)
    }

    /// The frame at an index. One that was given as a name alone is read as folded text would be.
    pub(crate) fn frame_or_inferred(&self, index: usize) -> Frame<'a> {
        self.stacks.frames.get_or_infer(index as u32)
    }

    /// For each frame, the index of the first that has its name.
    pub(crate) fn first_of_each_name(&self) -> Vec<u32> {
        self.stacks.frames.first_of_each_name()
    }

    /// Visits each name that is in a stack, with the index of one of its frames and the parts on
    /// which all agree. Those are the frames of [`Occurrences::by_name`], without its copy of the tree.
    #[cfg(feature = "html")]
    pub(crate) fn for_each_frame_by_name(&self, mut visit: impl FnMut(usize, Frame<'a>)) {
        let first = self.first_of_each_name();
        let mut is_used = vec![false; first.len()];
        self.nodes().filter_map(|node| node.frame_index()).for_each(|at| is_used[at] = true);
        let mut used = Vec::from_iter((0..first.len()).filter(|&at| is_used[at]));
        used.sort_unstable_by_key(|&at| first[at]);
        for namesakes in used.chunk_by(|&a, &b| first[a] == first[b]) {
            let frames = namesakes.iter().map(|&at| self.frame_or_inferred(at));
            visit(namesakes[0], frames.reduce(Frame::common).unwrap_or_default());
        }
    }

    /// The chosen nodes, in the order of folded text.
    #[cfg(feature = "json")]
    pub(crate) fn nodes_in_order<'v>(
        &'v self,
        is_chosen: impl Fn(Node<'v, 'a>) -> bool,
    ) -> Vec<Node<'v, 'a>> {
        let Occurrences { frames, tree, .. } = self.stacks;
        let order = Order::of_nodes(frames, tree, |id| is_chosen(Node { view: self, id }));
        let mut rows = order.rows(frames, tree);
        std::iter::from_fn(|| {
            Some(Node { view: self, id: rows.visit_next(&order, frames, tree, |_, id| id)? })
        })
        .collect()
    }

    /// Calls `visit` with each line of the folded text: its stack, from one reused buffer, and its node.
    pub fn for_each_row(&self, mut visit: impl FnMut(&str, Node<'_, 'a>)) {
        let Occurrences { frames, tree, .. } = self.stacks;
        let order =
            Order::of_nodes(frames, tree, |node| tree.is_listed(node) || self.own(node) > 0);
        let mut rows = order.rows(frames, tree);
        let mut stack = String::new();
        let mut visit_row = |callers: &[u8], id| {
            stack.clear();
            stack.extend([callers, frames.names.get(tree.label(id))].map(String::from_utf8_lossy));
            visit(&stack, Node { view: self, id });
        };
        while rows.visit_next(&order, frames, tree, &mut visit_row).is_some() {}
    }
}

/// One call path of a [`View`].
#[derive(Clone, Copy)]
pub struct Node<'v, 'a> {
    view: &'v View<'a>,
    id: NodeId,
}

impl<'v, 'a> Node<'v, 'a> {
    /// Its id in the tree.
    pub fn id(&self) -> NodeId {
        self.id
    }

    fn label(&self) -> Option<u32> {
        (self.id != NodeId::ROOT).then(|| self.view.stacks.tree.label(self.id))
    }

    /// The innermost frame of the path.
    pub fn frame(&self) -> Frame<'a> {
        self.label().map(|label| self.view.stacks.frames.get(label)).unwrap_or_default()
    }

    /// As `frame`, but one that was given as a name alone is read as folded text would be.
    pub(crate) fn frame_or_inferred(&self) -> Frame<'a> {
        self.frame_index().map(|index| self.view.frame_or_inferred(index)).unwrap_or_default()
    }

    /// The name of its frame.
    pub fn name(&self) -> &'a str {
        self.label().map_or("", |label| self.view.stacks.frames.names.text(label))
    }

    /// Its frame's place in [`View::frames`], for sums by frame. `None` for the root.
    pub fn frame_index(&self) -> Option<usize> {
        self.label().map(|label| label as usize)
    }

    /// The weight of the stack that ends here.
    pub fn own(&self) -> u64 {
        self.view.own(self.id)
    }

    /// The weight for which its frame is the leaf: what reports call self.
    #[inline]
    pub(crate) fn as_leaf(&self, depth: usize) -> u64 {
        match self.view.is_reversed() {
            true if depth == 0 => self.total(),
            true => 0,
            false => self.own(),
        }
    }

    /// Its own weight and that of all below it.
    #[inline]
    pub fn total(&self) -> u64 {
        match self.id {
            NodeId::ROOT => self.view.stacks.tree.total_in(self.view.column),
            id => self.view.totals()[id.index()],
        }
    }

    /// How often the path was entered, if calls were counted.
    pub fn calls(&self) -> Option<u64> {
        self.view.calls.map(|column| self.view.stacks.tree.weight_in(column, self.id))
    }

    /// Its caller; `None` for the root.
    pub fn parent(&self) -> Option<Self> {
        let parents = self.view.parents.get_or_init(|| self.view.stacks.tree.parents());
        (self.id != NodeId::ROOT).then(|| Self { id: parents[self.id.index()], ..*self })
    }

    /// Its callees, in the order of their names. Some may have no weight.
    pub fn children(
        &self,
    ) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + use<'v, 'a> {
        let mut children: Vec<_> = self.unsorted_children().collect();
        children.sort_unstable_by_key(Self::sort_key);
        children.into_iter()
    }

    pub(crate) fn unsorted_children(&self) -> impl Iterator<Item = Self> + use<'v, 'a> {
        let view = self.view;
        view.stacks.tree.children(self.id).map(move |id| Self { view, id })
    }

    fn sort_key(&self) -> (&'a [u8], &'a [u8]) {
        let (frames, label) = (&self.view.stacks.frames, self.view.stacks.tree.label(self.id));
        (frames.names.get(label), frames.packed(label))
    }
}

impl fmt::Debug for Node<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut node = f.debug_struct("Node");
        node.field("frame", &self.frame())
            .field("own", &self.own())
            .field("total", &self.total())
            .finish()
    }
}
