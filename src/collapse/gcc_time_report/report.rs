//! Fits the rows of one report to its total.

use super::INFO;
use crate::collapse::shared::row_metrics::RowMetrics;
use crate::diagnostics::{Result, WarningKind};
use crate::model::{NodeId, Occurrences, Parts, Profile};

/// GCC leaves out the rows that would show as 0.
const REST: &[u8] = b"[other]";
/// The most by which GCC rounds a figure of each metric.
const ROUNDING: [u64; 4] = [5_000_000, 5_000_000, 5_000_000, 1 << 20];
/// Far more than GCC has timers, so a report whose total never comes is not held for ever.
const MOST_ROWS: usize = 10_000;

pub(super) struct Report {
    metrics: RowMetrics,
    line: u64,
    file: Vec<u8>,
    root: NodeId,
    rows: Vec<(NodeId, [u64; 4])>,
}

impl Report {
    pub fn new(metrics: RowMetrics) -> Self {
        Self { metrics, line: 0, file: Vec::new(), root: NodeId::ROOT, rows: Vec::new() }
    }

    #[inline]
    fn node(&self, name: &[u8], stacks: &mut Occurrences) -> Result<NodeId> {
        let name = stacks.intern_with(name, || Parts { file: &self.file, ..Parts::default() })?;
        stacks.child(self.root, name)
    }

    /// `file` is empty if it is not known.
    pub fn start(&mut self, file: &[u8], line: u64, stacks: &mut Occurrences) -> Result<()> {
        file.clone_into(&mut self.file);
        (self.root, self.line) = (NodeId::ROOT, line);
        if !file.is_empty() {
            self.root = self.node(file, stacks)?;
        }
        Ok(())
    }

    #[inline]
    pub fn add(&mut self, name: &[u8], values: [u64; 4], profile: &mut Profile) -> Result<()> {
        if self.rows.len() == MOST_ROWS {
            self.end(None, profile)?;
        }
        profile.notes.records_read += 1;
        self.node(name, &mut profile.stacks).map(|node| self.rows.push((node, values)))
    }

    pub fn end(
        &mut self,
        totals: Option<[u64; 4]>,
        Profile { stacks, notes, .. }: &mut Profile,
    ) -> Result<()> {
        if totals.is_none() {
            notes.warn(
                WarningKind::Cut,
                self.line,
                "this report has no TOTAL row; kept the rows that it has",
            );
        }
        let rest = self.node(REST, stacks)?;
        for (metric, column) in self.metrics.wanted() {
            let sum: u128 = self.rows.iter().map(|row| u128::from(row.1[metric])).sum();
            let total = totals.map_or(sum, |totals| totals[metric].into());
            let mut given = 0;
            for &(node, values) in &self.rows {
                let weight = if sum > total {
                    (u128::from(values[metric]) * total / sum) as u64
                } else {
                    values[metric]
                };
                stacks.add_to(column, node, weight)?;
                given += u128::from(weight);
            }
            // What scaling leaves over goes to the heaviest row, since there was no time to spare.
            let heaviest = self.rows.iter().max_by_key(|row| row.1[metric]).filter(|_| sum > total);
            stacks.add_to(column, heaviest.map_or(rest, |row| row.0), (total - given) as u64)?;
            if column.is_none() {
                let explained = ROUNDING[metric] * (self.rows.len() as u64 + 1);
                notes.book_read(sum.max(total) as i128);
                notes.book_misfit(
                    sum.saturating_sub(total) as i128,
                    explained,
                    Some(self.line),
                    b"TOTAL",
                );
            }
        }
        if stacks.total() == 0 {
            let with_weight =
                INFO.metrics.iter().zip(totals.unwrap_or_default()).filter(|it| it.1 > 0);
            with_weight.for_each(|(metric, _)| notes.saw_weight_in(metric.name));
        }
        self.rows.clear();
        Ok(())
    }
}
