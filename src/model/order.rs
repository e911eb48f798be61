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
    // Keys hold twelve bytes of a name at a time, so that comparing them never visits the arena.
    // No name has a NUL, so one in a key means that the name has ended.
    let key = |id: u32, from: usize| {
        let (name, mut bytes) = (names.get(id).get(from..).unwrap_or_default(), [0; 16]);
        match name.first_chunk::<12>() {
            Some(whole) => bytes[..12].copy_from_slice(whole),
            None => bytes[..name.len()].copy_from_slice(name),
        }
        u128::from_be_bytes(bytes) | u128::from(id)
    };
    let mut keys: Vec<u128> = names.ids().map(u128::from).collect();
    let mut unsorted = vec![(0..keys.len(), 0)];
    while let Some((range, from)) = unsorted.pop() {
        let (mut at, keys) = (range.start, &mut keys[range]);
        keys.iter_mut().for_each(|it| *it = key(*it as u32, from));
        keys.sort_unstable();
        for tied in keys.chunk_by_mut(|a, b| a >> 32 == b >> 32) {
            match (tied.len(), (tied[0] >> 32) as u8) {
                (1, _) => {}
                (_, 0) => tied.sort_unstable_by_key(|&key| frames.packed(key as u32)),
                (count, _) => unsorted.push((at..at + count, from + 12)),
            }
            at += tied.len();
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
    /// The length of the path above the node, with its last `;`.
    prefix_length: usize,
    has_row: bool,
    /// Its subtree comes next.
    enters: bool,
    /// That has no steps yet.
    opens_subtree: bool,
}

/// How the nodes of one tree are ordered.
pub(crate) struct Order {
    /// By node, if the rows are not just those that the tree lists.
    has_row: Option<Vec<bool>>,
    ranks: Vec<Ranks>,
}

/// A cursor over the rows of one tree. It does not borrow the tree, so that an iterator can own both.
#[derive(Default)]
pub(crate) struct Rows {
    /// What is left to visit, the next step last.
    steps: Vec<Step>,
    path: Vec<u8>,
}

impl Order {
    pub fn of_listed(frames: &FrameTable) -> Self {
        Self { has_row: None, ranks: ranks(frames) }
    }

    pub fn of_nodes(frames: &FrameTable, tree: &Tree, has_row: impl Fn(NodeId) -> bool) -> Self {
        Self { has_row: Some(tree.ids().map(has_row).collect()), ranks: ranks(frames) }
    }

    #[cfg(feature = "pprof")]
    #[inline]
    pub fn rank_of(&self, label: u32) -> u32 {
        self.ranks[label as usize].row
    }

    pub fn rows(&self, frames: &FrameTable, tree: &Tree) -> Rows {
        let mut rows = Rows::default();
        rows.open(NodeId::ROOT, self, frames, tree);
        rows
    }
}

impl Rows {
    #[inline(always)]
    fn open(&mut self, parent: NodeId, order: &Order, frames: &FrameTable, tree: &Tree) {
        let (first, prefix_length) = (self.steps.len(), self.path.len());
        for node in tree.children(parent) {
            let label = tree.label(node);
            frames.names.prefetch(label);
            let Ranks { row, subtree } = order.ranks[label as usize];
            let has_row =
                order.has_row.as_ref().map_or(tree.is_listed(node), |it| it[node.index()]);
            let opens_subtree = tree.has_children(node);
            let step = Step {
                rank: row,
                node,
                prefix_length,
                has_row,
                enters: opens_subtree,
                opens_subtree,
            };
            // Nearly always, no name sorts between a row and its subtree.
            if subtree == row + 1 {
                self.steps.push(step);
            } else {
                self.steps.push(Step { enters: false, opens_subtree: false, ..step });
                self.steps.push(Step { rank: subtree, has_row: false, ..step });
            }
        }
        if self.steps.len() > first + 1 {
            self.steps[first..].sort_unstable_by_key(|step| std::cmp::Reverse(step.rank));
        }
    }

    #[inline(always)]
    fn enter(&mut self, step: Step, order: &Order, frames: &FrameTable, tree: &Tree) {
        self.path.truncate(step.prefix_length);
        self.path.extend_from_slice(frames.names.get(tree.label(step.node)));
        self.path.push(b';');
        if step.opens_subtree {
            self.open(step.node, order, frames, tree);
        }
    }

    /// Gives the next row to `visit`: the text of its callers, with a last `;`, and its node.
    #[inline(always)]
    pub fn visit_next<T>(
        &mut self,
        order: &Order,
        frames: &FrameTable,
        tree: &Tree,
        mut visit: impl FnMut(&[u8], NodeId) -> T,
    ) -> Option<T> {
        loop {
            let step = self.steps.pop()?;
            let visited = step.has_row.then(|| visit(&self.path[..step.prefix_length], step.node));
            if step.enters {
                // Among many siblings, those that come next lie anywhere.
                if let Some([later, next]) =
                    self.steps.last_chunk().filter(|it| it[0].prefix_length == step.prefix_length)
                {
                    tree.prefetch_from(later.node);
                    frames.names.prefetch(tree.label(next.node));
                }
                self.enter(step, order, frames, tree);
            }
            if visited.is_some() {
                return visited;
            }
        }
    }

    /// Moves the next rows to `part`: those of `budget` nodes at most, and of at least half as many
    /// unless there are no more. `sizes` has the number of nodes in each subtree. Returns how many.
    pub fn split_off(
        &mut self,
        part: &mut Rows,
        budget: usize,
        sizes: &[u32],
        order: &Order,
        frames: &FrameTable,
        tree: &Tree,
    ) -> usize {
        part.path.clone_from(&self.path);
        part.steps.clear();
        let mut taken = 0;
        while 2 * taken < budget
            && let Some(step) = self.steps.pop()
        {
            let size = if step.opens_subtree { sizes[step.node.index()] as usize } else { 1 };
            if taken + size <= budget {
                part.steps.push(step);
                taken += size;
            } else {
                part.steps.push(Step { opens_subtree: false, ..step });
                self.enter(step, order, frames, tree);
                taken += 1;
            }
        }
        part.steps.reverse();
        taken
    }
}
