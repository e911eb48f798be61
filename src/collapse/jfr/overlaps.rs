//! Weight that several events report, and that must count once: a traced call within another, and
//! an object that is live at the end of several chunks.

use std::cmp::Reverse;

use ahash::HashMap;

use crate::diagnostics::Result;
use crate::engine::{Builder, Omission};
use crate::model::NodeId;
use crate::recording::jfr::value::Value;

#[derive(Clone, Copy)]
pub(super) struct Span {
    /// Its start and end.
    pub ticks: [i64; 2],
    /// With that of the spans within it.
    pub weight: u64,
}

/// A metric, and the key of a thread.
type Track = (usize, u64);
type Census = Vec<(usize, NodeId, u64)>;

#[derive(Default)]
pub(super) struct Overlaps {
    /// Of the current chunk.
    spans: Vec<(Track, NodeId, Span)>,
    /// The spans that lie in no other so far, in order. A call is recorded when it returns, which
    /// may be any number of chunks after its callees.
    outermost: HashMap<Track, Vec<Span>>,
    census: Census,
    last_census: Census,
}

impl Overlaps {
    pub fn add_span(&mut self, metric: usize, thread: Value, node: NodeId, span: Span) {
        let thread = if let Value::Constant { key, .. } = thread { key } else { 0 };
        self.spans.push(((metric, thread), node, span));
    }

    pub fn add_to_census(&mut self, metric: usize, node: NodeId, weight: u64) {
        self.census.push((metric, node, weight));
    }

    /// For a chunk whose threads and ticks are not those of the one before.
    pub fn forget_spans(&mut self) {
        self.outermost.clear();
    }

    pub fn end_chunk(&mut self, out: &mut Builder<'_>) -> Result<()> {
        self.spans.sort_by_key(|(.., span)| (span.ticks[1], Reverse(span.ticks[0])));
        for (track @ (metric, _), node, span) in self.spans.drain(..) {
            let (earlier, mut own) = (self.outermost.entry(track).or_default(), span.weight);
            let [start, end] = span.ticks;
            while let Some(inner) = earlier.pop_if(|it| start <= it.ticks[0] && it.ticks[1] <= end)
            {
                own = own.saturating_sub(inner.weight);
            }
            earlier.push(span);
            out.omit(Omission::CountedElsewhere, metric, span.weight - own);
            out.add(node, metric, own)?;
        }
        if !self.census.is_empty() {
            for (metric, _, weight) in self.last_census.drain(..) {
                out.omit(Omission::CountedElsewhere, metric, weight);
            }
            std::mem::swap(&mut self.census, &mut self.last_census);
        }
        Ok(())
    }

    pub fn finish(self, out: &mut Builder<'_>) -> Result<()> {
        self.last_census
            .into_iter()
            .try_for_each(|(metric, node, weight)| out.add(node, metric, weight))
    }
}
