//! The map from stacks to weights that every format fills.

use std::io::{self, Write};

use super::folded_text::Lines;
use super::frame::{Frame, Parts};
use super::frame_table::FrameTable;
use super::metric::{Column, Quantity};
use super::order::Order;
use super::timeline::Timeline;
use super::tree::{NodeId, Tree};
use crate::diagnostics::{Error, ErrorKind, Limit, Result, Unit, limits};

/// The frame that stands in for a missing name or an empty stack.
pub(crate) const UNKNOWN: &str = "[unknown]";

/// A frame name in one [`Occurrences`].
///
/// It is only an index, so using it with another map is the caller's mistake: that gives an error
/// if it is out of range there, and otherwise some other name. It never panics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NameId(pub(crate) u32);

/// Stacks and their weights. Equal stacks are summed, and memory follows the distinct ones.
///
/// ```
/// use collapse_any::Occurrences;
///
/// let mut stacks = Occurrences::new();
/// stacks.insert(["main", "parse"], 30)?;
/// stacks.insert(["main"], 5)?;
/// stacks.insert(["main", "parse"], 12)?;
///
/// let mut folded = Vec::new();
/// stacks.write(&mut folded)?;
/// assert_eq!(folded, b"main 5\nmain;parse 42\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// A parser that follows a tree can skip the work per frame: it keeps the [`NodeId`] of each open
/// level, and calls [`intern`](Self::intern), [`child`](Self::child) and [`add`](Self::add).
#[derive(Clone, Debug)]
pub struct Occurrences {
    pub(crate) frames: FrameTable,
    pub(crate) tree: Tree,
    /// The metric of each of the tree's columns. The first is the main one, and is always there.
    pub(crate) columns: Vec<Column>,
    /// Each stack has its leaf first.
    pub(crate) is_reversed: bool,
    /// Each stack with its weight, in the order of the input, if that was asked for and has a meaning.
    pub(crate) sequence: Option<Vec<(NodeId, u64)>>,
    /// If it was asked for, and the input has times or threads.
    pub(crate) timeline: Option<Box<Timeline>>,
}

impl Default for Occurrences {
    fn default() -> Self {
        let (frames, tree, sequence, timeline) = Default::default();
        Self {
            frames,
            tree,
            columns: vec![Column::default()],
            is_reversed: false,
            sequence,
            timeline,
        }
    }
}

impl Occurrences {
    /// The empty stack: the parent of every outermost frame.
    pub const ROOT: NodeId = NodeId::ROOT;

    /// An empty map, whose unit is unknown.
    pub fn new() -> Self {
        Self::default()
    }

    /// What the weights count.
    pub fn unit(&self) -> &Unit {
        &self.columns[0].unit
    }

    /// Says what the weights count. It fails if they are known to count something else.
    pub fn set_unit(&mut self, unit: Unit) -> Result<()> {
        let ours = &mut self.columns[0].unit;
        match ours.base() {
            (Unit::Unknown, 0) => *ours = unit,
            (Unit::Unknown, power) if unit.base().1 == 0 => *ours = Unit::scaled(&unit, power),
            _ if unit == Unit::Unknown || unit == *ours => {}
            _ => return Err(ErrorKind::UnitMismatch(ours.clone(), unit).into()),
        }
        Ok(())
    }

    /// The weight of waiting threads that the format left out.
    pub fn idle(&self) -> u64 {
        self.columns[0].idle
    }

    /// What the weights measure.
    pub fn quantity(&self) -> Quantity {
        self.columns[0].quantity
    }

    /// The sum of all weights.
    pub fn total(&self) -> u64 {
        self.tree.total()
    }

    /// Counts the distinct stacks.
    pub fn len(&self) -> usize {
        let tree = &self.by_name().tree;
        tree.ids().filter(|&node| tree.is_listed(node)).count()
    }

    /// Whether there is no stack.
    pub fn is_empty(&self) -> bool {
        !self.tree.ids().any(|node| self.tree.is_listed(node))
    }

    /// Adds `weight` to a stack, given outermost frame first.
    pub fn insert<I>(&mut self, frames: I, weight: u64) -> Result<()>
    where
        I: IntoIterator<Item: AsRef<[u8]>>,
    {
        let mut node = Self::ROOT;
        for (depth, frame) in frames.into_iter().enumerate() {
            check_depth(depth + 1)?;
            node = self.child_named(node, frame.as_ref())?;
        }
        self.add(node, weight)
    }

    /// Numbers a frame name. `;` becomes `:`, a line break a space, and a NUL or invalid UTF-8
    /// U+FFFD, so that a name cannot break the folded text. Other control characters but the
    /// tab become pictures, such as `␛`.
    #[inline]
    pub fn intern(&mut self, name: impl AsRef<[u8]>) -> Result<NameId> {
        self.frames.intern(name.as_ref()).map(NameId)
    }

    /// As [`intern`](Self::intern), for a frame with parts.
    pub fn intern_frame(&mut self, frame: Frame<'_>) -> Result<NameId> {
        self.frames.intern_parts(frame.name.as_bytes(), &Parts::from(frame)).map(NameId)
    }

    /// The stack that is `parent` followed by the frame `name`.
    #[inline]
    pub fn child(&mut self, parent: NodeId, name: NameId) -> Result<NodeId> {
        if parent.index() >= self.tree.len() || name.0 as usize >= self.frames.len() {
            return Err(foreign_id());
        }
        self.tree.child(parent, name.0)
    }

    #[inline]
    pub(crate) fn child_named(&mut self, parent: NodeId, name: &[u8]) -> Result<NodeId> {
        let name = self.intern(name)?;
        self.tree.child(parent, name.0)
    }

    /// Adds weight to a stack, which is then written even if its weight is 0. Weight added to
    /// [`ROOT`](Self::ROOT) goes to the stack `[unknown]`.
    #[inline]
    pub fn add(&mut self, mut node: NodeId, weight: u64) -> Result<()> {
        if node == Self::ROOT {
            node = self.child_named(node, UNKNOWN.as_bytes())?;
        } else if node.index() >= self.tree.len() {
            return Err(foreign_id());
        }
        self.tree.add(node, weight)
    }

    /// Whether the order of the stacks was [kept](crate::Request::keep_order).
    pub fn has_order(&self) -> bool {
        self.sequence.is_some()
    }

    pub(crate) fn timeline_mut(&mut self) -> Result<&mut Timeline> {
        let timeline = self.timeline.take().map_or_else(Timeline::new, Ok)?;
        Ok(self.timeline.insert(timeline))
    }

    /// The metrics that were read besides the main one, with their units.
    pub fn other_metrics(&self) -> impl Iterator<Item = (&str, &Unit)> {
        let others = self.columns[1..].iter().filter(|column| column.is_weight());
        others.map(|column| (column.name.as_str(), &column.unit))
    }

    /// Keeps the main metric, and only these of the further columns.
    pub(crate) fn keep_further(&mut self, columns: &[usize]) {
        self.tree.keep_further(columns.iter().copied());
        self.columns =
            [0].iter().chain(columns).map(|&at| std::mem::take(&mut self.columns[at])).collect();
    }

    /// Each stack, as frames joined by `;`, with its weight, in bytewise order.
    /// [`View::for_each_row`](crate::view::View::for_each_row) needs no `String` for each.
    pub fn iter(&self) -> impl Iterator<Item = (String, u64)> {
        let stacks = self.by_name();
        let order = Order::of_listed(&stacks.frames);
        let mut rows = order.rows(&stacks.frames, &stacks.tree);
        std::iter::from_fn(move || {
            let Self { frames, tree, .. } = &*stacks;
            rows.visit_next(&order, frames, tree, |callers, node| {
                let stack = String::from_utf8_lossy(callers) + frames.names.text(tree.label(node));
                (stack.into_owned(), tree.weight(node))
            })
        })
    }

    /// Writes folded text in bytewise order of the stacks, and flushes. It needs no buffer.
    /// Lines that were read with two counts are written with both.
    pub fn write(&self, mut writer: impl Write) -> io::Result<()> {
        let (Self { frames, tree, .. }, unit) = (&*self.by_name(), self.unit());
        match self.before_column() {
            None => Lines::new(frames, tree, unit, |node| [tree.weight(node)]).write(&mut writer),
            Some(before) => {
                let both = |node| [tree.weight_in(before, node), tree.weight(node)];
                Lines::new(frames, tree, unit, both).write(&mut writer)
            }
        }
    }
}

#[inline]
pub(crate) fn check_depth(depth: usize) -> Result<()> {
    if depth > limits::DEPTH { Err(Limit::Depth.into()) } else { Ok(()) }
}

#[cold]
fn foreign_id() -> Error {
    ErrorKind::InvalidOption("an id of one Occurrences was used with another".into()).into()
}
