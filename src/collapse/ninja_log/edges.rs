//! Each output's latest row, which is all that ninja itself keeps when it compacts its log.

use std::ops::Range;

use crate::model::NodeId;

/// What a row says of the command that made an output.
#[derive(Clone)]
pub(super) struct Edge {
    pub output: NodeId,
    pub is_absolute: bool,
    /// From the start of its own build.
    pub span_ns: Range<i64>,
    /// The output's time, in ninja's unit; 0 if there is no such file.
    pub modified: i64,
    pub command: u64,
    /// Counted from 1.
    pub row: u64,
    /// It is the same for rows whose end times never go back.
    pub stretch: u64,
}

impl Edge {
    pub fn length_ns(&self) -> i64 {
        self.span_ns.end - self.span_ns.start
    }

    /// The rows of an edge with several outputs share this.
    fn identity(&self) -> (i64, i64, u64) {
        (self.span_ns.start, self.span_ns.end, self.command)
    }
}

#[derive(Default)]
pub(super) struct LatestRows {
    /// By the output's node.
    rows: Vec<Option<Edge>>,
    last: Option<Edge>,
    /// The number and the stretch of the last row that a later one has replaced.
    pub last_replaced: Option<(u64, u64)>,
    /// Of all rows.
    pub total_ns: i128,
}

impl LatestRows {
    /// It numbers the row and its stretch.
    #[inline]
    pub fn add(&mut self, mut edge: Edge) {
        if let Some(last) = &self.last {
            edge.row = last.row + 1;
            edge.stretch = last.stretch + u64::from(edge.span_ns.end < last.span_ns.end);
        }
        self.total_ns += i128::from(edge.length_ns());
        self.rows.resize(self.rows.len().max(edge.output.index() + 1), None);
        if let Some(replaced) = self.rows[edge.output.index()].replace(edge.clone()) {
            self.last_replaced = self.last_replaced.max(Some((replaced.row, replaced.stretch)));
        }
        self.last = Some(edge);
    }

    /// Each edge once, under its first output, in the order of the log. CMake lists some outputs a
    /// second time with their whole paths, and compacting may put those first.
    pub fn into_edges(self) -> Vec<Edge> {
        let mut edges = Vec::from_iter(self.rows.into_iter().flatten());
        edges.sort_unstable_by_key(|it| (it.identity(), it.is_absolute, it.row));
        edges.dedup_by_key(|it| it.identity());
        edges.sort_unstable_by_key(|it| it.row);
        edges
    }
}
