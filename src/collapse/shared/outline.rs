//! Follows a tree that is printed one row to a line, with indentation for depth.

use crate::diagnostics::Result;
use crate::model::{NameId, NodeId, Occurrences, check_depth};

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
        let mut node = self.nodes.last().copied().unwrap_or(Occurrences::ROOT);
        for level in &self.levels[self.nodes.len()..] {
            node = stacks.tree.child(node, level.name.0)?;
            self.nodes.push(node);
        }
        Ok(node)
    }
}
