//! The map from stacks to weights that every format fills.

use std::io::{self, Write};

use super::columns::{Column, Weights};
use super::folded_text::Lines;
use super::frame::{Detail, Frame, FrameKind, Parts};
use super::frame_table::FrameTable;
use super::order::Order;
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
#[derive(Clone, Debug, Default)]
pub struct Occurrences {
    pub(crate) frames: FrameTable,
    /// It holds the weights of the main metric.
    pub(crate) tree: Tree,
    pub(crate) unit: Unit,
    /// The main metric's place among those of its input.
    pub(crate) rank: usize,
    pub(crate) columns: Vec<Column>,
    /// How often each node was entered. Unlike a weight, that is not passed on to a caller when a
    /// frame is hidden.
    pub(crate) calls: Option<Weights>,
    /// What parsers are to keep of each frame.
    pub(crate) detail: Detail,
    /// Each stack has its leaf first.
    pub(crate) is_reversed: bool,
    /// Each stack with its weight, in the order of the input, if that was asked for and has a meaning.
    pub(crate) sequence: Option<Vec<(NodeId, u64)>>,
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
        &self.unit
    }

    /// Says what the weights count. Two known units must agree.
    pub fn set_unit(&mut self, unit: Unit) -> Result<()> {
        self.unit.agree_with(unit)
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
    /// U+FFFD, so that a name cannot break the folded text. An escape character becomes `␛`.
    #[inline]
    pub fn intern(&mut self, name: impl AsRef<[u8]>) -> Result<NameId> {
        self.frames.intern(name.as_ref()).map(NameId)
    }

    /// As [`intern`](Self::intern), for a frame with parts. Only those that were asked for with
    /// [`Detail`] are kept.
    pub fn intern_frame(&mut self, frame: Frame<'_>) -> Result<NameId> {
        self.intern_with(frame.name.as_bytes(), || frame.into())
    }

    /// `parts` is called only if any are wanted.
    #[inline(always)]
    pub(crate) fn intern_with<'a>(
        &mut self,
        name: &[u8],
        parts: impl FnOnce() -> Parts<'a>,
    ) -> Result<NameId> {
        match self.detail {
            Detail::Names => self.intern(name),
            _ => self.intern_wanted_parts(name, parts()),
        }
    }

    #[inline(never)]
    fn intern_wanted_parts(&mut self, name: &[u8], mut parts: Parts<'_>) -> Result<NameId> {
        if self.detail < Detail::Lines {
            (parts.file, parts.line) = (b"", 0);
        }
        self.frames.intern_parts(name, &parts).map(NameId)
    }

    /// Filters treat such a frame apart, so its kind is kept whatever the detail.
    pub(crate) fn intern_split_root(&mut self, name: &[u8], kind: FrameKind) -> Result<NameId> {
        self.intern_wanted_parts(name, Parts::of_kind(kind))
    }

    /// For a name that follows the conventions of folded text.
    #[inline(always)]
    pub(crate) fn intern_folded(&mut self, name: &[u8]) -> Result<NameId> {
        self.intern_with(name, || {
            Frame::from_folded_name(str::from_utf8(name).unwrap_or_default()).into()
        })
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
            node = self.unknown()?;
        } else if node.index() >= self.tree.len() {
            return Err(foreign_id());
        }
        self.tree.add(node, weight)
    }

    /// Where the weight of an empty stack goes.
    #[cold]
    pub(crate) fn unknown(&mut self) -> Result<NodeId> {
        self.unknown_below(Self::ROOT)
    }

    #[cold]
    pub(crate) fn unknown_below(&mut self, root: NodeId) -> Result<NodeId> {
        let name = self.intern_folded(UNKNOWN.as_bytes())?;
        self.tree.child(root, name.0)
    }

    /// For the formats that leave out stacks of weight 0.
    #[inline]
    pub(crate) fn add_nonzero(&mut self, node: NodeId, weight: u64) -> Result<()> {
        if weight > 0 { self.add(node, weight) } else { Ok(()) }
    }

    /// Adds weight of a further metric, given its place in `columns`.
    pub(crate) fn add_extra(&mut self, column: usize, mut node: NodeId, weight: u64) -> Result<()> {
        if node == Self::ROOT {
            node = self.unknown()?;
        }
        self.columns[column].weights.add(node, weight)
    }

    /// Adds to a column, or for `None` to the main metric. A weight of 0 makes no row.
    #[inline]
    pub(crate) fn add_to(
        &mut self,
        column: Option<usize>,
        node: NodeId,
        weight: u64,
    ) -> Result<()> {
        match column {
            Some(column) if weight > 0 => self.add_extra(column, node, weight),
            Some(_) => Ok(()),
            None => self.add_nonzero(node, weight),
        }
    }

    /// Counts entries of a frame, if calls are being counted.
    #[inline]
    pub(crate) fn add_calls(&mut self, node: NodeId, calls: u64) -> Result<()> {
        self.calls.as_mut().map_or(Ok(()), |counts| counts.add(node, calls))
    }

    /// Whether the order of the stacks was [kept](crate::collapse::guess::Options::keep_order).
    pub fn has_order(&self) -> bool {
        self.sequence.is_some()
    }

    /// The metrics that were read besides the main one, with their units.
    pub fn other_metrics(&self) -> impl Iterator<Item = (&str, &Unit)> {
        self.columns.iter().map(|column| (column.name.as_str(), &column.unit))
    }

    /// Adds every stack of `other`. If the units differ or a sum overflows, nothing is added.
    ///
    /// A further metric, or the count of calls, is kept only if both maps have it.
    pub fn merge(&mut self, other: &Occurrences) -> Result<()> {
        self.check_sums(other)?;
        self.set_unit(other.unit.clone())?;
        if !self.has_paths() {
            Self {
                rank: self.rank,
                columns: self.columns,
                calls: self.calls,
                is_reversed: self.is_reversed,
                sequence: self.sequence,
                ..
            } = other.emptied();
        } else if other.has_paths() {
            self.keep_metrics_shared_with(other);
        }
        let labels = self.frames.adopt(&other.frames)?;
        self.add_relabelled(other, &labels)
    }

    fn has_paths(&self) -> bool {
        self.tree.len() > 1
    }

    fn check_sums(&self, other: &Occurrences) -> Result<()> {
        let columns = self.columns.iter().filter_map(|ours| {
            let theirs = other.columns.iter().find(|theirs| theirs.is_same_metric(ours))?;
            Some((&ours.weights, &theirs.weights))
        });
        let further = columns.chain(self.calls.as_ref().zip(other.calls.as_ref()));
        let mut totals =
            further.map(|(a, b)| (a.total(), b.total())).chain([(self.total(), other.total())]);
        if totals.all(|(a, b)| a.checked_add(b).is_some()) {
            Ok(())
        } else {
            Err(Limit::Sum.into())
        }
    }

    /// A metric that only some inputs have would pass for the sum of all.
    fn keep_metrics_shared_with(&mut self, other: &Occurrences) {
        self.columns.retain_mut(|ours| {
            let theirs = other.columns.iter().find(|theirs| theirs.is_same_metric(ours));
            theirs.inspect(|theirs| ours.rank = ours.rank.min(theirs.rank)).is_some()
        });
        self.rank = self.rank.min(other.rank);
        self.calls = self.calls.take().filter(|_| other.calls.is_some());
        self.sequence = self.sequence.take().filter(|_| other.sequence.is_some());
    }

    /// As `merge`, but the first input into a map is moved and not copied.
    pub(crate) fn absorb(&mut self, mut other: Occurrences) -> Result<()> {
        if self.frames.len() > 0 {
            return self.merge(&other);
        }
        self.set_unit(other.unit)?;
        other.unit = self.unit.clone();
        *self = other;
        Ok(())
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
    pub fn write(&self, mut writer: impl Write) -> io::Result<()> {
        let Self { frames, tree, .. } = &*self.by_name();
        Lines::new(frames, tree, |node| [tree.weight(node)]).write(&mut writer)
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
