//! Finds the last build. ninja appends each edge as it ends, counts time from the start of its own
//! build, and marks no boundary.
//!
//! A build has ended when the end times go back, when an output comes again, or when the files' times
//! show that much more time has passed than the rows say.

use std::ops::Range;

use crate::model::NodeId;

/// Files' times are coarser than ninja's clock.
const AGREEMENT_NS: i128 = 20_000_000;
const LEAST_JUMP_NS: i128 = 2_000_000_000;

pub(super) struct LogRow<'a> {
    pub span_ns: Range<i64>,
    /// On Unix, nanoseconds since 1970. It mostly lies in the edge's run, but may be older.
    pub modified: i64,
    pub output: &'a [u8],
    pub hash: &'a [u8],
}

struct Edge {
    /// Its first.
    output: NodeId,
    span_ns: Range<i64>,
    modified: i64,
}

impl Edge {
    /// The earliest and the latest time at which its build began, if its file's time lies in its run.
    fn origin(&self) -> [i128; 2] {
        [self.span_ns.end, self.span_ns.start].map(|ns| i128::from(self.modified) - i128::from(ns))
    }
}

#[derive(Default)]
pub(super) struct LastBuild {
    /// By the output's node, one more than the number of the last edge that made it.
    made_by: Vec<usize>,
    edges: Vec<Edge>,
    last_hash: Vec<u8>,
    /// The latest that this build can have begun, once two edges agree on it.
    origin: Option<i128>,
    /// These are of the earlier builds.
    dropped_edges: usize,
    dropped_builds: usize,
    latest_dropped: i64,
    pub earlier_ns: i128,
}

impl LastBuild {
    fn drop_first(&mut self, count: usize) {
        for Edge { span_ns, modified, .. } in self.edges.drain(..count) {
            self.earlier_ns += i128::from(span_ns.end - span_ns.start);
            self.latest_dropped = self.latest_dropped.max(modified);
        }
        (self.dropped_edges, self.origin) = (self.dropped_edges + count, None);
        self.dropped_builds += 1;
    }

    pub fn start_anew(&mut self) {
        self.drop_first(self.edges.len());
    }

    /// A new build began somewhere after the edge `made` and up to `next`: at the first edge that
    /// seems to be of the same build as `next`, and not of that before it.
    fn start_after(&mut self, made: usize, next: &Edge) {
        let starts_build = |at: &usize| {
            let (before, [earliest, latest]) = (&self.edges[at - 1], self.edges[*at].origin());
            let [next_earliest, next_latest] = next.origin();
            latest > i128::from(before.modified).max(before.origin()[1] + AGREEMENT_NS)
                && next_earliest <= latest + AGREEMENT_NS
                && earliest <= next_latest + AGREEMENT_NS
                && next_latest > before.origin()[0] + i128::from(before.span_ns.end)
        };
        let first = (made + 1..self.edges.len()).find(starts_build);
        self.drop_first(first.unwrap_or(self.edges.len()));
    }

    #[inline]
    pub fn add(&mut self, LogRow { span_ns, modified, hash, .. }: LogRow<'_>, output: NodeId) {
        let (edge, output) = (Edge { output, span_ns, modified }, output.index());
        self.made_by.resize(self.made_by.len().max(output + 1), 0);
        let [earliest, latest] = edge.origin();
        let made = self.made_by[output].checked_sub(self.dropped_edges + 1);
        match (self.edges.last(), made) {
            (Some(last), None) if last.span_ns == edge.span_ns && self.last_hash == hash => {
                self.made_by[output] = self.dropped_edges + self.edges.len();
                return;
            }
            (Some(last), _) if edge.span_ns.end < last.span_ns.end => self.start_anew(),
            (Some(_), _) if self.origin.is_some_and(|origin| earliest > origin + LEAST_JUMP_NS) => {
                self.start_anew()
            }
            (Some(_), Some(made)) => self.start_after(made, &edge),
            (Some(last), None) => {
                let [last_earliest, last_latest] = last.origin();
                let agrees = earliest <= last_latest + AGREEMENT_NS
                    && last_earliest <= latest + AGREEMENT_NS;
                if agrees && last.modified != modified {
                    self.origin = self.origin.max(Some(latest.min(last_latest)));
                }
            }
            (None, _) => {}
        }
        hash.clone_into(&mut self.last_hash);
        self.edges.push(edge);
        self.made_by[output] = self.dropped_edges + self.edges.len();
    }

    /// Each edge's first output, and when it ran.
    pub fn edges(&self) -> impl Iterator<Item = (NodeId, Range<i64>)> {
        self.edges.iter().map(|edge| (edge.output, edge.span_ns.clone()))
    }

    /// Compacting leaves one row for each output, in any order.
    pub fn seems_reordered(&self) -> bool {
        let latest = self.edges.iter().map(|edge| edge.modified).max();
        self.dropped_builds > 1 && latest.is_some_and(|it| 0 < it && it < self.latest_dropped)
    }
}
