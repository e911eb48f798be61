//! Follows a tree that is printed one row to a line, with indentation for depth.

use super::batch::Row;
use super::grafter::Grafter;
use crate::diagnostics::Result;
use crate::model::{NameId, NodeId, Occurrences, Tree, check_depth};

struct Level {
    indent: usize,
    name: NameId,
}

/// The rows that are open. A row's parent is the nearest earlier row with less indentation.
#[derive(Default)]
pub(crate) struct Outline {
    levels: Vec<Level>,
    /// The nodes of the outer levels. A node is made only when asked for, so subtrees without
    /// weight take no memory.
    nodes: Vec<NodeId>,
}

impl Outline {
    /// The indentation of the last row.
    #[inline]
    pub fn indent(&self) -> Option<usize> {
        self.levels.last().map(|level| level.indent)
    }

    /// Opens a row, and returns its parent's indentation.
    #[inline]
    pub fn enter(&mut self, indent: usize, name: NameId) -> Result<Option<usize>> {
        while self.indent().is_some_and(|open| open >= indent) {
            self.levels.pop();
        }
        let parent_indent = self.indent();
        self.nodes.truncate(self.levels.len());
        self.levels.push(Level { indent, name });
        check_depth(self.levels.len())?;
        Ok(parent_indent)
    }

    /// The node of the last row.
    #[inline]
    pub fn node(&mut self, stacks: &mut Occurrences) -> Result<NodeId> {
        self.make_nodes(&mut stacks.tree)
    }

    #[inline]
    fn make_nodes(&mut self, tree: &mut Tree) -> Result<NodeId> {
        let mut node = self.nodes.last().copied().unwrap_or(Occurrences::ROOT);
        for level in &self.levels[self.nodes.len()..] {
            node = tree.child(node, level.name.0)?;
            self.nodes.push(node);
        }
        Ok(node)
    }

    /// Whether each open row is indented by its depth, and so would be a next one with this indent.
    pub fn is_even_to(&self, indent: usize) -> bool {
        self.indent().is_some_and(|last| last + 1 == self.levels.len())
            && indent <= self.levels.len()
    }

    /// As `enter` and `node` for each of a scout's rows, if `is_even_to` the first.
    #[inline(always)]
    pub fn graft(
        &mut self,
        rows: &[Row],
        grafter: &mut Grafter,
        tree: &mut Tree,
        visit: impl FnMut(usize, NodeId, bool) -> Result<()>,
    ) -> Result<()> {
        let (Some(first), Some(last)) = (rows.first(), rows.last()) else { return Ok(()) };
        self.levels.truncate(first.depth.into());
        self.nodes.truncate(first.depth.into());
        self.make_nodes(tree)?;
        grafter.add(rows, [NodeId::ROOT].iter().chain(&self.nodes).copied(), tree, visit)?;
        self.nodes.clear();
        self.nodes.extend(grafter.path().skip(1).take(usize::from(last.depth) + 1));
        let level = |(indent, &node)| Level { indent, name: NameId(tree.label(node)) };
        self.levels.clear();
        self.levels.extend(self.nodes.iter().enumerate().map(level));
        Ok(())
    }
}
