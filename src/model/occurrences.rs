//! The map from stacks to weights that every format fills.

use std::borrow::Cow;
use std::io::{self, Write};

use super::folded_text::write_rows;
use super::interner::Interner;
use super::order::Rows;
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
    pub(crate) names: Interner,
    pub(crate) tree: Tree,
    pub(crate) unit: Unit,
    /// Some name had a NUL or invalid UTF-8.
    pub(crate) has_lost_bytes: bool,
    repaired: Vec<u8>,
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
        if self.unit == Unit::Unknown {
            self.unit = unit;
        } else if unit != Unit::Unknown && unit != self.unit {
            return Err(ErrorKind::UnitMismatch(self.unit.clone(), unit).into());
        }
        Ok(())
    }

    /// The sum of all weights.
    pub fn total(&self) -> u64 {
        self.tree.total()
    }

    /// Counts the distinct stacks.
    pub fn len(&self) -> usize {
        self.tree.ids().filter(|&node| self.tree.is_listed(node)).count()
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
    /// U+FFFD, so that a name cannot break the folded text.
    #[inline]
    pub fn intern(&mut self, name: impl AsRef<[u8]>) -> Result<NameId> {
        let name = name.as_ref();
        self.names.find(name).map_or_else(|| self.intern_new(name), Ok).map(NameId)
    }

    fn intern_new(&mut self, name: &[u8]) -> Result<u32> {
        if name.len() > limits::NAME_BYTES {
            return Err(Limit::Name.into());
        }
        let is_suspect = |byte: u8| byte == b';' || byte as i8 <= b'\r' as i8;
        if !name.iter().fold(false, |found, &byte| found | is_suspect(byte)) {
            return self.names.push(name);
        }
        self.repaired.clear();
        self.has_lost_bytes |= name.contains(&0) || str::from_utf8(name).is_err();
        let mut previous = 0;
        for byte in String::from_utf8_lossy(name).bytes() {
            match byte {
                b';' => self.repaired.push(b':'),
                b'\n' if previous == b'\r' => {}
                b'\n' | b'\r' => self.repaired.push(b' '),
                0 => self.repaired.extend_from_slice("\u{FFFD}".as_bytes()),
                _ => self.repaired.push(byte),
            }
            previous = byte;
        }
        self.names.intern(&self.repaired)
    }

    /// The stack that is `parent` followed by the frame `name`.
    #[inline]
    pub fn child(&mut self, parent: NodeId, name: NameId) -> Result<NodeId> {
        if parent.index() >= self.tree.len() || name.0 as usize >= self.names.len() {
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
        self.child_named(Self::ROOT, UNKNOWN.as_bytes())
    }

    /// For the formats that leave out stacks of weight 0.
    #[inline]
    pub(crate) fn add_nonzero(&mut self, node: NodeId, weight: u64) -> Result<()> {
        if weight > 0 { self.add(node, weight) } else { Ok(()) }
    }

    /// Adds every stack of `other`. If the units differ or the sum overflows, nothing is added.
    pub fn merge(&mut self, other: &Occurrences) -> Result<()> {
        self.total().checked_add(other.total()).ok_or(Limit::Sum)?;
        self.set_unit(other.unit.clone())?;
        let labels = self.names.adopt(&other.names)?;
        self.tree.merge(&other.tree, &labels).map(drop)
    }

    /// As `merge`, but the first input into a map is moved and not copied.
    pub(crate) fn absorb(&mut self, mut other: Occurrences) -> Result<()> {
        if self.names.len() > 0 || self.tree.len() > 1 {
            return self.merge(&other);
        }
        self.set_unit(other.unit)?;
        other.unit = self.unit.clone();
        *self = other;
        Ok(())
    }

    /// A copy with other names. Stacks that become equal are summed.
    pub(crate) fn renamed(&self, mut rename: impl FnMut(&str) -> Cow<'_, str>) -> Result<Self> {
        let mut renamed = Self { unit: self.unit.clone(), ..Self::default() };
        let labels =
            self.names.ids().map(|id| Ok(renamed.intern(&*rename(self.names.text(id)))?.0));
        let labels = labels.collect::<Result<Vec<_>>>()?;
        renamed.tree.merge(&self.tree, &labels)?;
        Ok(renamed)
    }

    /// Each stack, as frames joined by `;`, with its weight, in bytewise order.
    pub fn iter(&self) -> impl Iterator<Item = (String, u64)> {
        let mut rows = Rows::new(self);
        std::iter::from_fn(move || {
            let row = rows.next_row()?;
            let stack = String::from_utf8_lossy(row.prefix) + String::from_utf8_lossy(row.leaf);
            Some((stack.into_owned(), self.tree.weight(row.node)))
        })
    }

    /// Writes folded text in bytewise order of the stacks, and flushes. It needs no buffer.
    pub fn write(&self, mut writer: impl Write) -> io::Result<()> {
        write_rows(self, &mut writer, |node| [self.tree.weight(node)])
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
