//! Folded text on several threads: workers render ranges of rows, while the calling thread writes.

use std::io::{self, Write};

use super::ordered::{Scheduler, Worker, work_in_order};
use super::threads::{MOST_FOR_ONE_TREE, join};
use crate::diagnostics::Result;
use crate::model::folded_text::{BLOCK_BYTES, Lines, Text};
use crate::model::order::Rows;
use crate::model::{NodeId, Occurrences};

/// A smaller tree is written before threads would pay.
const FEWEST_NODES: usize = 1 << 14;

#[derive(Default)]
struct Job {
    rows: Rows,
    nodes: usize,
    block: Text,
    /// The rows were far longer than those before them.
    has_rest: bool,
}

struct Renderer<'a, C>(&'a Lines<'a, C>);

impl<C: Fn(NodeId) -> [u64; 1] + Sync> Worker for Renderer<'_, C> {
    type Job = Job;

    fn work(&mut self, job: &mut Job) {
        job.has_rest = self.0.render(&mut job.rows, &mut job.block, 3 * BLOCK_BYTES);
    }
}

struct Writer<'a, C> {
    lines: &'a Lines<'a, C>,
    rows: Rows,
    sizes: Vec<u32>,
    /// How many nodes lately made a block.
    budget: usize,

    writer: &'a mut dyn Write,
    error: Option<io::Error>,
}

impl<'a, C: Fn(NodeId) -> [u64; 1] + Sync> Scheduler for Writer<'a, C> {
    type Worker = Renderer<'a, C>;

    fn new_worker(&mut self) -> Self::Worker {
        Renderer(self.lines)
    }

    fn start(&mut self, job: &mut Job) -> bool {
        let Lines { order, frames, tree, .. } = self.lines;
        job.nodes =
            self.rows.split_off(&mut job.rows, self.budget, &self.sizes, order, frames, tree);
        job.nodes > 0 && self.error.is_none()
    }

    fn end(&mut self, Job { rows, nodes, block, has_rest }: &mut Job) -> Result<()> {
        self.budget = (*nodes * BLOCK_BYTES / block.bytes().len().max(1))
            .clamp(1, 2 * self.budget.min(BLOCK_BYTES));
        if self.error.is_none() {
            let written = self.writer.write_all(block.bytes()).and_then(|()| match has_rest {
                true => self.lines.write_rest(rows, block, self.writer),
                false => Ok(()),
            });
            self.error = written.err();
        }
        Ok(())
    }
}

impl Occurrences {
    /// As [`write`](Self::write), on at most `nthreads` threads. The bytes never depend on that.
    pub fn write_on_threads(&self, nthreads: usize, mut writer: impl Write) -> io::Result<()> {
        if nthreads < 2 || self.tree.len() < FEWEST_NODES || self.before_column().is_some() {
            return self.write(writer);
        }
        let Self { frames, tree, .. } = &*self.by_name();
        let (lines, sizes) = std::thread::scope(|scope| {
            let sizes = std::thread::Builder::new().spawn_scoped(scope, || tree.sizes());
            let lines = Lines::new(frames, tree, self.unit(), |node| [tree.weight(node)]);
            (lines, sizes.map_or_else(|_| tree.sizes(), join))
        });
        let (rows, writer) = (lines.rows(), &mut writer);
        let mut writer = Writer { lines: &lines, rows, sizes, budget: 256, writer, error: None };
        work_in_order(&mut writer, nthreads.min(MOST_FOR_ONE_TREE))?;
        writer.error.map_or_else(|| writer.writer.flush(), Err)
    }
}
