//! The rows of one report, which wait for its total.

use crate::diagnostics::{Result, WarningKind};
use crate::engine::{Builder, Stacks};
use crate::model::{NodeId, Parts};

/// GCC leaves out the rows that would show as 0.
const REST: &[u8] = b"[other]";
const ALLOC: usize = 3;
/// The most by which GCC rounds a figure of each metric.
const ROUNDING: [u64; 4] = [5_000_000, 5_000_000, 5_000_000, 1 << 20];
/// Far more than GCC has timers, so a report whose total never comes is not held for ever.
const MOST_ROWS: usize = 10_000;

pub(super) struct Report {
    /// A timer went below zero, and the true times are not in the report.
    pub has_wrapped: bool,
    line: u64,
    file: Vec<u8>,
    root: NodeId,
    rows: Vec<(NodeId, [u64; 4])>,
}

impl Report {
    pub fn new() -> Self {
        Self { has_wrapped: false, line: 0, file: Vec::new(), root: NodeId::ROOT, rows: Vec::new() }
    }

    #[inline]
    fn node(&self, name: &[u8], stacks: &mut Stacks) -> Result<NodeId> {
        let name = stacks.intern_with(name, || Parts { file: &self.file, ..Parts::default() })?;
        stacks.child(self.root, name)
    }

    /// `file` is empty if it is not known.
    pub fn start(&mut self, file: &[u8], line: u64, stacks: &mut Stacks) -> Result<()> {
        file.clone_into(&mut self.file);
        (self.root, self.line) = (NodeId::ROOT, line);
        if !file.is_empty() {
            self.root = self.node(file, stacks)?;
        }
        Ok(())
    }

    #[inline]
    pub fn add(&mut self, name: &[u8], values: [u64; 4], out: &mut Builder<'_>) -> Result<()> {
        if self.rows.len() == MOST_ROWS {
            self.end(None, out)?;
        }
        out.notes.records_read += 1;
        self.node(name, &mut out.stacks).map(|node| self.rows.push((node, values)))
    }

    pub fn end(&mut self, totals: Option<[u64; 4]>, out: &mut Builder<'_>) -> Result<()> {
        if totals.is_none() {
            out.notes.warn(
                WarningKind::Cut,
                self.line,
                "this report has no TOTAL row; kept the rows that it has",
            );
        }
        let has_wrapped = std::mem::take(&mut self.has_wrapped);
        if has_wrapped && !out.is_main(ALLOC) {
            let message =
                "skipped this report: a timer wrapped below zero, so its times are not known";
            out.notes.skip(WarningKind::BadWeight, self.line, message);
        }
        let rest = self.node(REST, &mut out.stacks)?;
        for (metric, rounding) in ROUNDING.into_iter().enumerate() {
            if out.wants(metric) && (!has_wrapped || metric == ALLOC) {
                let rows = self.rows.iter().map(|(node, values)| (*node, values[metric]));
                let (total, rounding) =
                    (totals.map(|totals| totals[metric]), rounding * (self.rows.len() as u64 + 1));
                out.add_parts(metric, rows, (rest, total), rounding, self.line)?;
            }
        }
        self.rows.clear();
        Ok(())
    }
}
