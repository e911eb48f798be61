//! The frames and call paths of a profile that is being read.

use crate::diagnostics::Result;
use crate::model::{
    Detail, Frame, NameId, NodeId, Occurrences, Parts, StackEnd, Tree, UNKNOWN, check_depth,
};

/// Numbers frames and call paths for a reader. Only the [`Builder`](crate::Builder) gives them weight.
#[derive(Debug, Default)]
pub struct Stacks {
    pub(super) all: Occurrences,
    detail: Detail,
    /// Modules are kept whatever the detail, and so is where a function is defined.
    by_function: bool,
}

impl Stacks {
    pub(crate) fn new(detail: Detail, by_function: bool) -> Self {
        Self { all: Occurrences::new(), detail, by_function }
    }

    /// No frames and no paths, but it keeps the same parts.
    pub(crate) fn emptied(&self) -> Self {
        Self::new(self.detail, self.by_function)
    }

    /// Whether a reader must find where each function is defined.
    pub(crate) fn keeps_definitions(&self) -> bool {
        self.by_function || self.detail == Detail::Lines
    }

    /// What is kept of each frame. A reader need not look for more.
    pub fn detail(&self) -> Detail {
        self.detail
    }

    /// As [`Occurrences::intern`].
    #[inline]
    pub fn intern(&mut self, name: impl AsRef<[u8]>) -> Result<NameId> {
        self.all.intern(name)
    }

    /// Numbers a frame with parts, of which only those that were asked for are kept.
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
            Detail::Names if !self.by_function => self.intern(name),
            _ => self.intern_wanted(name, parts()),
        }
    }

    /// A name alone costs less, and will do for a function if it says all that the parts do.
    #[inline(never)]
    fn intern_wanted(&mut self, name: &[u8], parts: Parts<'_>) -> Result<NameId> {
        let has_module = || matches!(name.strip_prefix(parts.module), Some([b'`', ..]));
        let is_enough = self.detail == Detail::Names
            && parts.start.is_none()
            && (parts.module.is_empty() || has_module());
        if is_enough { self.intern(name) } else { self.intern_parts(name, parts) }
    }

    /// For a frame whose kind matters whatever the detail.
    #[inline(never)]
    pub(crate) fn intern_parts(&mut self, name: &[u8], mut parts: Parts<'_>) -> Result<NameId> {
        parts.start = parts.start.filter(|_| self.by_function);
        if self.detail < Detail::Lines {
            (parts.file, parts.line) = (if parts.start.is_some() { parts.file } else { b"" }, 0);
        }
        self.all.frames.intern_parts(name, &parts).map(NameId)
    }

    /// For a name that follows the conventions of folded text.
    #[inline(always)]
    pub(crate) fn intern_folded(&mut self, name: &[u8]) -> Result<NameId> {
        let frame = || Frame::from_folded_name(str::from_utf8(name).unwrap_or_default());
        match self.detail {
            // The name itself holds all that tells its function from others.
            Detail::Names => self.intern(name),
            _ => self.intern_parts(name, frame().into()),
        }
    }

    /// A frame of `other`, at another line.
    #[cfg(feature = "json")]
    pub(crate) fn adopt_at_line(
        &mut self,
        other: &Self,
        name: NameId,
        line: u32,
    ) -> Result<NameId> {
        self.intern_frame(Frame { line: Some(line), ..other.all.frames.get(name.0) })
    }

    /// The name here of each frame of `other`.
    #[cfg(feature = "json")]
    pub(crate) fn adopt(&mut self, other: &Self) -> Result<Vec<NameId>> {
        Ok(self.all.frames.adopt(&other.all.frames)?.into_iter().map(NameId).collect())
    }

    #[inline]
    pub(crate) fn name(&self, name: NameId) -> &[u8] {
        self.all.frames.names.get(name.0)
    }

    /// The innermost frame of a stack.
    #[inline]
    pub(crate) fn leaf(&self, node: NodeId) -> NameId {
        NameId(self.all.tree.label(node))
    }

    /// The stack that is `parent` followed by the frame `name`. The empty one is [`Occurrences::ROOT`].
    #[inline]
    pub fn child(&mut self, parent: NodeId, name: NameId) -> Result<NodeId> {
        self.all.child(parent, name)
    }

    #[inline]
    pub(crate) fn child_named(&mut self, parent: NodeId, name: &[u8]) -> Result<NodeId> {
        self.all.child_named(parent, name)
    }

    /// As `child`, for one that is known to be new, below a parent that gets children only so.
    #[inline]
    pub(crate) fn new_child(&mut self, parent: NodeId, name: NameId) -> Result<NodeId> {
        self.all.tree.push(parent, name.0)
    }

    /// As `child`, and refuses a stack that is too deep.
    #[inline(always)]
    pub(crate) fn descend(&mut self, at: StackEnd, name: NameId) -> Result<StackEnd> {
        check_depth(at.depth + 1)?;
        Ok(StackEnd { node: self.all.tree.child(at.node, name.0)?, depth: at.depth + 1 })
    }

    /// As `descend`, through each of `names`, outermost first.
    pub(crate) fn descend_all(
        &mut self,
        at: StackEnd,
        names: impl IntoIterator<Item = NameId>,
    ) -> Result<StackEnd> {
        names.into_iter().try_fold(at, |at, name| self.descend(at, name))
    }

    /// Where the weight of an empty stack goes.
    #[cold]
    pub(crate) fn unknown_below(&mut self, root: NodeId) -> Result<NodeId> {
        let name = self.intern_folded(UNKNOWN.as_bytes())?;
        self.child(root, name)
    }

    /// The stack of `node` again, below `root`. `parents` is from before any such copy.
    pub(crate) fn copy_below(
        &mut self,
        root: NodeId,
        node: NodeId,
        parents: &[NodeId],
    ) -> Result<NodeId> {
        if root == NodeId::ROOT {
            return Ok(node);
        }
        let names: Vec<_> = node.ancestry(parents).map(|it| self.leaf(it)).collect();
        names.into_iter().try_rfold(root, |at, name| self.child(at, name))
    }

    /// For reading the paths so far.
    #[inline(always)]
    pub(crate) fn tree(&self) -> &Tree {
        &self.all.tree
    }
}
