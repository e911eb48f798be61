//! Gives each instant of one thread to the spans that cover it.
//!
//! Spans may overlap in part: when one ends, those that outlive it move up. Neighbours of one name
//! are kept as a run, since it makes no difference which of them ends.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::metrics::{CALL_COUNT, TIME};
use crate::diagnostics::{Result, limits};
use crate::engine::{Builder, Stacks};
use crate::model::{NameId, NodeId, check_depth};

#[derive(Clone, Copy, PartialEq)]
pub(super) struct SpanName {
    pub name: NameId,
    pub category: u32,
}

struct Run {
    name: SpanName,
    /// How many of its spans are open, and how many spans are outside it.
    open: usize,
    outside: usize,
}

pub(super) struct Sweep {
    pub root: NodeId,
    /// If there are any, an instant goes below the root of its innermost span's category.
    pub category_roots: Vec<NodeId>,
    now_ns: i64,
    /// Outermost first.
    runs: Vec<Run>,
    /// The node of each open span.
    path: Vec<NodeId>,
    /// The end of each open span, and its run.
    ends: BinaryHeap<Reverse<(i64, usize)>>,
    spans: u64,
    moves: u64,
}

impl Sweep {
    pub fn new() -> Self {
        let (runs, path, ends) = Default::default();
        Self {
            root: NodeId::ROOT,
            category_roots: Vec::new(),

            now_ns: 0,
            runs,
            path,
            ends,
            spans: 0,
            moves: 0,
        }
    }

    fn extend_path(&mut self, name: SpanName, stacks: &mut Stacks) -> Result<()> {
        self.path.push(stacks.child(self.path.last().copied().unwrap_or(self.root), name.name)?);
        check_depth(self.path.len())
    }

    /// Opens a span that starts now.
    pub fn push(&mut self, name: SpanName, end_ns: i64, out: &mut Builder<'_>) -> Result<()> {
        match self.runs.last_mut() {
            Some(run) if run.name == name => run.open += 1,
            _ => self.runs.push(Run { name, open: 1, outside: self.path.len() }),
        }
        self.spans += 1;
        self.ends.push(Reverse((end_ns, self.runs.len() - 1)));
        self.extend_path(name, &mut out.stacks)?;
        out.add(self.path[self.path.len() - 1], CALL_COUNT, 1)
    }

    pub fn advance(&mut self, to_ns: i64, out: &mut Builder<'_>) -> Result<()> {
        while let (Some(&node), Some(&Reverse((end_ns, outermost)))) =
            (self.path.last(), self.ends.peek())
        {
            let until_ns = end_ns.min(to_ns);

            let node = if self.category_roots.is_empty() {
                node
            } else {
                self.node_in_category(&mut out.stacks)?
            };
            out.add_span(node, TIME, self.now_ns..until_ns)?;
            self.now_ns = until_ns;
            if end_ns > to_ns {
                break;
            }
            while let Some(&Reverse((_, run))) = self.ends.peek().filter(|next| next.0.0 == end_ns)
            {
                self.runs[run].open -= 1;
                self.ends.pop();
            }
            self.move_up_after(outermost, &mut out.stacks)?;
        }
        self.now_ns = to_ns;
        Ok(())
    }

    #[inline(never)]
    fn node_in_category(&mut self, stacks: &mut Stacks) -> Result<NodeId> {
        self.count_moves(self.path.len())?;
        let root = self
            .runs
            .last()
            .map_or(self.root, |run| self.category_roots[run.name.category as usize]);
        let mut names =
            self.runs.iter().flat_map(|run| std::iter::repeat_n(run.name.name, run.open));
        names.try_fold(root, |node, name| stacks.child(node, name))
    }

    /// For work that does not follow the number of spans.
    pub fn count_moves(&mut self, moves: usize) -> Result<()> {
        self.moves += moves as u64;
        Ok(limits::check_growth(self.moves, self.spans)?)
    }

    fn move_up_after(&mut self, shortened: usize, stacks: &mut Stacks) -> Result<()> {
        self.path.truncate(self.runs[shortened].outside + self.runs[shortened].open);
        while self.runs.pop_if(|run| run.open == 0).is_some() {}
        for at in shortened + 1..self.runs.len() {
            let Run { name, open, .. } = self.runs[at];
            self.runs[at].outside = self.path.len();
            (0..open).try_for_each(|_| self.extend_path(name, stacks))?;
            self.moves += 1 + open as u64;
        }
        Ok(limits::check_growth(self.moves, self.spans)?)
    }
}
