//! Walks the stacks in bytewise order.
//!
//! That is not depth-first order: `a.b` sorts between `a` and `a;x`. So a child has two places
//! among its siblings: its own row at `name`, and its subtree at `name;`.

use super::frame_table::FrameTable;
use super::tree::{NodeId, Tree};

/// The places of a name, and of the same name followed by `;`, among all names.
#[derive(Clone, Copy, Default)]
struct Ranks {
    row: u32,
    subtree: u32,
}

/// The labels, in bytewise order of their names and then of their parts.
fn sorted_labels(frames: &FrameTable) -> Vec<u32> {
    let names = &frames.names;
    // Most comparisons are settled by the first bytes, without a visit to the arena.
    let start = |name: &[u8]| {
        let mut bytes = [0; 12];
        let length = name.len().min(bytes.len());
        bytes[..length].copy_from_slice(&name[..length]);
        bytes.iter().fold(0, |key, &byte| key << 8 | u128::from(byte))
    };
    let mut keys: Vec<u128> =
        names.ids().map(|id| start(names.get(id)) << 32 | u128::from(id)).collect();
    keys.sort_unstable();
    for tied in keys.chunk_by_mut(|a, b| a >> 32 == b >> 32) {
        match frames.has_parts() {
            true => {
                tied.sort_unstable_by_key(|&key| (names.get(key as u32), frames.packed(key as u32)))
            }
            false => tied.sort_unstable_by_key(|&key| names.get(key as u32)),
        }
    }
    keys.into_iter().map(|key| key as u32).collect()
}

fn ranks(frames: &FrameTable) -> Vec<Ranks> {
    let names = &frames.names;
    let mut ranks = vec![Ranks::default(); names.len()];
    let mut next = 0..;
    // Names whose subtree has no place yet. Each is a prefix of the next.
    let mut waiting: Vec<u32> = Vec::new();
    for id in sorted_labels(frames) {
        let name = names.get(id);
        while let Some(&prefix) = waiting.last() {
            if matches!(name.strip_prefix(names.get(prefix)), Some([0..b';', ..])) {
                break;
            }
            ranks[prefix as usize].subtree = next.next().unwrap_or(u32::MAX);
            waiting.pop();
        }
        ranks[id as usize].row = next.next().unwrap_or(u32::MAX);
        waiting.push(id);
    }
    for (id, rank) in waiting.into_iter().rev().zip(next) {
        ranks[id as usize].subtree = rank;
    }
    ranks
}

#[derive(Clone, Copy)]
struct Step {
    rank: u32,
    node: NodeId,
    is_subtree: bool,
    /// The length of the path above the node, with its last `;`.
    prefix_length: usize,
}

/// A cursor over the listed nodes of one tree. It does not borrow the tree, so that an iterator can
/// own both.
pub(crate) struct Rows {
    /// By node, if the rows are not just those that the tree lists.
    has_row: Option<Vec<bool>>,
    ranks: Vec<Ranks>,
    /// What is left to visit, the next step last.
    steps: Vec<Step>,
    path: Vec<u8>,
}

/// A stack, whose text is `prefix` followed by `leaf`.
pub(crate) struct Row<'a> {
    pub prefix: &'a [u8],
    pub leaf: &'a [u8],
    pub node: NodeId,
}

impl Rows {
    pub fn new(frames: &FrameTable, tree: &Tree) -> Self {
        Self::start(frames, tree, None)
    }

    pub fn of_nodes(frames: &FrameTable, tree: &Tree, has_row: impl Fn(NodeId) -> bool) -> Self {
        Self::start(frames, tree, Some(tree.ids().map(has_row).collect()))
    }

    fn start(frames: &FrameTable, tree: &Tree, has_row: Option<Vec<bool>>) -> Self {
        let ranks = ranks(frames);
        let mut rows = Self { has_row, ranks, steps: Vec::new(), path: Vec::new() };
        rows.open(NodeId::ROOT, tree);
        rows
    }

    #[inline]
    fn open(&mut self, parent: NodeId, tree: &Tree) {
        let (first, prefix_length) = (self.steps.len(), self.path.len());
        for node in tree.children(parent) {
            let ranks = self.ranks[tree.label(node) as usize];
            if tree.has_children(node) {
                self.steps.push(Step {
                    rank: ranks.subtree,
                    node,
                    is_subtree: true,
                    prefix_length,
                });
            }
            if self.has_row.as_ref().map_or(tree.is_listed(node), |it| it[node.index()]) {
                self.steps.push(Step { rank: ranks.row, node, is_subtree: false, prefix_length });
            }
        }
        if self.steps.len() > first + 1 {
            self.steps[first..].sort_unstable_by_key(|step| std::cmp::Reverse(step.rank));
        }
    }

    #[inline(always)]
    pub fn next_row<'a>(&'a mut self, frames: &'a FrameTable, tree: &Tree) -> Option<Row<'a>> {
        loop {
            let step = self.steps.pop()?;
            let name = frames.names.get(tree.label(step.node));
            self.path.truncate(step.prefix_length);
            if !step.is_subtree {
                return Some(Row { prefix: &self.path, leaf: name, node: step.node });
            }
            self.path.extend_from_slice(name);
            self.path.push(b';');
            self.open(step.node, tree);
        }
    }
}
