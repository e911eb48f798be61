//! Follows a tree that is printed one row to a line. It runs on one thread, so it does very little
//! for each row.

use crate::diagnostics::Result;
use crate::engine::rows::Row;
use crate::model::{NameId, NodeId, Tree, check_depth};

const MOST_EDGES: usize = 1 << 15;
const MOST_PROBES: usize = 4;

#[derive(Clone, Copy)]
struct Level {
    node: NodeId,
    /// Of the labels down to here. With it, no row's search waits for that of its parent.
    hash: u32,
    /// Bit `label % 64` is set for each child. A row whose bit is clear needs no search.
    child_labels: u64,
}

impl Level {
    /// Below it there may be any children.
    fn root(node: NodeId) -> Self {
        Self { node, hash: node.index() as u32, child_labels: u64::MAX }
    }

    #[inline(always)]
    fn hash_below(&self, label: u32) -> u32 {
        (self.hash.rotate_left(15) ^ label).wrapping_add(1).wrapping_mul(0x9e37_79b1)
    }
}

#[derive(Clone, Copy)]
struct Edge {
    parent: NodeId,
    label: u32,
    child: NodeId,
}

impl Edge {
    const FREE: Self = Self { parent: NodeId::ROOT, label: u32::MAX, child: NodeId::ROOT };
}

/// The rows that are open.
pub(super) struct Outline {
    /// Of each. A row's parent is the nearest earlier row with less.
    pub indents: Vec<usize>,
    /// The root, and the nodes of the outer rows.
    path: Vec<Level>,
    /// The names of the others. They get nodes only when there is weight, so that subtrees without
    /// any take no memory.
    waiting: Vec<NameId>,
    /// Those that were lately found, by the hash of the child's level.
    edges: Vec<Edge>,
    searches: usize,
    /// Every row gets a node, even one without values.
    pub is_eager: bool,
}

impl Default for Outline {
    fn default() -> Self {
        let (indents, waiting, edges) = Default::default();
        Self {
            indents,
            path: vec![Level::root(NodeId::ROOT)],
            waiting,
            edges,
            searches: 0,
            is_eager: false,
        }
    }
}

impl Outline {
    /// Closes all rows. The next ones go below `root`.
    pub fn restart(&mut self, root: NodeId) {
        self.close_to(0);
        self.path[0] = Level::root(root);
    }

    /// Leaves `depth` rows open.
    #[inline]
    pub fn close_to(&mut self, depth: usize) {
        self.indents.truncate(depth);
        self.waiting.truncate((depth + 1).saturating_sub(self.path.len()));
        self.path.truncate(depth + 1);
    }

    /// The depth of a next row with this indentation.
    #[inline]
    pub fn depth_at(&self, indent: usize) -> usize {
        self.indents.iter().rposition(|&open| open < indent).map_or(0, |parent| parent + 1)
    }

    pub fn name_at(&self, depth: usize, tree: &Tree) -> Option<NameId> {
        match self.path.get(depth + 1) {
            Some(level) => Some(NameId(tree.label(level.node))),
            None => self.waiting.get(depth + 1 - self.path.len()).copied(),
        }
    }

    /// The node of the last row.
    #[inline]
    pub fn node(&mut self, tree: &mut Tree) -> Result<NodeId> {
        let mut level = self.path[self.path.len() - 1];
        for NameId(label) in self.waiting.drain(..) {
            let (node, hash) = (tree.child(level.node, label)?, level.hash_below(label));
            level = Level { node, hash, child_labels: u64::MAX };
            self.path.push(level);
        }
        Ok(level.node)
    }

    /// Opens each of `rows` in turn, the first at `first_depth`, and adds their main weights. `outermost`
    /// is their least depth. `visit` gets each row up to the last that has a value, with its node, and whether that was listed before.
    #[inline(always)]
    pub fn add(
        &mut self,
        rows: &[Row],
        outermost: u16,
        first_depth: usize,
        tree: &mut Tree,
        mut visit: impl FnMut(&Row, NodeId, bool),
    ) -> Result<()> {
        let Some(first) = rows.first() else { return Ok(()) };
        let shift = first_depth.wrapping_sub(first.depth.into());
        let depth_of = |row: &Row| shift.wrapping_add(row.depth.into());
        let outermost = shift.wrapping_add(outermost.into());
        let last_with_values = rows.iter().rposition(|row| self.is_eager || row.has_values());
        let (with_values, without) = rows.split_at(last_with_values.map_or(0, |last| last + 1));

        if let Some(last) = with_values.last() {
            self.close_to(first_depth);
            self.node(tree)?;
            // Other code may have given these nodes children meanwhile.
            self.path[outermost..].iter_mut().for_each(|level| level.child_labels = u64::MAX);
            self.make_room_for_edges(tree);
            for row in with_values {
                let (depth, bit) = (depth_of(row), 1 << (row.label % 64));
                let parent = &mut self.path[depth];
                let (node, hash) = (parent.node, parent.hash_below(row.label));
                let below = if parent.child_labels & bit == 0 {
                    parent.child_labels |= bit;
                    Level { node: tree.push(node, row.label)?, hash, child_labels: 0 }
                } else {
                    parent.child_labels = u64::MAX;
                    self.search(node, row.label, hash, tree)?
                };
                match self.path.get_mut(depth + 1) {
                    Some(next) => *next = below,
                    None => self.path.push(below),
                }
                visit(
                    row,
                    below.node,
                    tree.add_and_list_if(below.node, row.weight, row.is_listed)?,
                );
            }
            self.path.truncate(depth_of(last) + 2);
            self.indents.truncate(outermost);
            self.indents.extend(outermost..=depth_of(last));
        }
        for row in without {
            self.close_to(depth_of(row));
            self.waiting.push(NameId(row.label));
            self.indents.push(depth_of(row));
        }
        check_depth(self.indents.len())
    }

    /// The edges take memory only where paths repeat.
    #[inline]
    fn make_room_for_edges(&mut self, tree: &Tree) {
        if self.edges.len() < self.searches.min(8 * tree.len()).clamp(1, MOST_EDGES) {
            self.edges = vec![Edge::FREE; (4 * self.edges.len()).clamp(128, MOST_EDGES)];
        }
    }

    #[inline(always)]
    fn place(&self, hash: u32, step: usize) -> usize {
        ((hash >> (u32::BITS - MOST_EDGES.ilog2())) as usize + step) & (self.edges.len() - 1)
    }

    #[inline(always)]
    fn search(&mut self, parent: NodeId, label: u32, hash: u32, tree: &mut Tree) -> Result<Level> {
        let mut place = self.place(hash, 0);
        for step in 0..MOST_PROBES {
            let edge = self.edges[self.place(hash, step)];
            if (edge.parent, edge.label) == (parent, label) {
                return Ok(Level { node: edge.child, hash, child_labels: u64::MAX });
            } else if edge.child == NodeId::ROOT {
                place = self.place(hash, step);
                break;
            }
        }
        let old_length = tree.len();
        let child = tree.child(parent, label)?;
        let is_new = tree.len() > old_length;
        if !is_new {
            self.searches += 1;
            self.edges[place] = Edge { parent, label, child };
        }
        Ok(Level { node: child, hash, child_labels: if is_new { 0 } else { u64::MAX } })
    }
}
