//! Walks the stacks in bytewise order.
//!
//! That is not depth-first order: `a.b` sorts between `a` and `a;x`. So a child has two places
//! among its siblings: its own row at `name`, and its subtree at `name;`.

use super::{Interner, NodeId, Occurrences};

/// The places of a name, and of the same name followed by `;`, among all names.
#[derive(Clone, Copy, Default)]
struct Ranks {
    row: u32,
    subtree: u32,
}

/// The ids of the names, in bytewise order.
pub(crate) fn sorted_ids(names: &Interner) -> Vec<u32> {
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
        tied.sort_unstable_by_key(|&key| names.get(key as u32));
    }
    keys.into_iter().map(|key| key as u32).collect()
}

fn ranks(names: &Interner) -> Vec<Ranks> {
    let mut ranks = vec![Ranks::default(); names.len()];
    let mut next = 0..;
    // Names whose subtree has no place yet. Each is a prefix of the next.
    let mut waiting: Vec<u32> = Vec::new();
    for id in sorted_ids(names) {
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

/// A cursor over the listed nodes.
pub(crate) struct Rows<'a> {
    stacks: &'a Occurrences,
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

impl<'a> Rows<'a> {
    pub fn new(stacks: &'a Occurrences) -> Self {
        let ranks = ranks(&stacks.names);
        let mut rows = Self { stacks, ranks, steps: Vec::new(), path: Vec::new() };
        rows.open(NodeId::ROOT);
        rows
    }

    #[inline]
    fn open(&mut self, parent: NodeId) {
        let tree = &self.stacks.tree;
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
            if tree.is_listed(node) {
                self.steps.push(Step { rank: ranks.row, node, is_subtree: false, prefix_length });
            }
        }
        if self.steps.len() > first + 1 {
            self.steps[first..].sort_unstable_by_key(|step| std::cmp::Reverse(step.rank));
        }
    }

    #[inline(always)]
    pub fn next_row(&mut self) -> Option<Row<'_>> {
        loop {
            let step = self.steps.pop()?;
            let name = self.stacks.names.get(self.stacks.tree.label(step.node));
            self.path.truncate(step.prefix_length);
            if !step.is_subtree {
                return Some(Row { prefix: &self.path, leaf: name, node: step.node });
            }
            self.path.extend_from_slice(name);
            self.path.push(b';');
            self.open(step.node);
        }
    }
}
