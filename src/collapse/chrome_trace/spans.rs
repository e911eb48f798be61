//! Pairs beginnings with ends, and puts the spans in the order of a stack.

use std::ops::Range;

use super::metrics::TIME;
use super::sorter::Sorter;
use super::sweep::{SpanName, Sweep};
use super::threads::Threads;
use crate::diagnostics::{Notes, Result, WarningKind};
use crate::engine::Builder;
use crate::model::{Interner, Job, NameId};
use crate::scan::bytes::first_word;

/// Stands for the name in the record of an `E` event.
const NO_NAME: i64 = -1;

/// The low bit of a span's place in the file, unless it was written as it began.
const WRITTEN_WHOLE: i64 = 1;

impl SpanName {
    fn packed(self) -> i64 {
        i64::from(self.category) << 32 | i64::from(self.name.0)
    }

    fn unpack(packed: i64) -> Self {
        Self { name: NameId(packed as u32), category: (packed >> 32) as u32 }
    }
}

pub(super) enum Edge {
    Whole(SpanName),
    /// Paired in the order of time.
    Begin(SpanName),
    End,
    /// Paired in the order of the file.
    AsyncBegin(SpanName),
    AsyncEnd,
}

/// A span whose end is not known yet.
#[derive(Clone, Copy)]
struct Begun {
    start_ns: i64,
    order: i64,
    name: i64,
    line: i64,
}

#[derive(Clone)]
struct Thread {
    latest_ns: i64,
    open: Vec<Begun>,
}

#[derive(Default)]
pub(super) struct Spans {
    /// Thread, start, minus the duration, place in the file, name: the order of a stack.
    whole: Sorter<5>,
    /// Thread, time, place in the file, name, line.
    edges: Sorter<5>,
    threads: Vec<Thread>,
    count: i64,
    order: WritingOrder,
    has_length: bool,
}

impl Spans {
    pub fn has_any(&self) -> bool {
        self.count > 0
    }

    /// Whether any may last longer than an instant.
    pub fn has_length(&self) -> bool {
        self.has_length
    }

    pub fn see_metadata(&mut self) {
        self.order.has_late_metadata |= self.has_any();
    }

    pub fn add(&mut self, thread: u32, span: Range<i64>, edge: Edge, line: u64, notes: &mut Notes) {
        let (index, thread) = (thread as usize, i64::from(thread));
        if index >= self.threads.len() {
            self.threads.resize(index + 1, Thread { latest_ns: i64::MIN, open: Vec::new() });
        }
        self.threads[index].latest_ns = self.threads[index].latest_ns.max(span.end);
        self.count += 1;
        let (start_ns, order, line) =
            (span.start, 2 * self.count + i64::from(!matches!(edge, Edge::Begin(_))), line as i64);
        if matches!(edge, Edge::Whole(_)) {
            self.order.see(index as u32, &span);
        }
        self.has_length |= !span.is_empty() || !matches!(edge, Edge::Whole(_));
        let begun = |name: SpanName| Begun { start_ns, order, name: name.packed(), line };
        match edge {
            Edge::Whole(name) => self.close(thread, begun(name), span.end),
            Edge::Begin(name) => self.edges.push([thread, start_ns, order, name.packed(), line]),
            Edge::End => self.edges.push([thread, start_ns, order, NO_NAME, line]),
            Edge::AsyncBegin(name) => self.threads[index].open.push(begun(name)),
            Edge::AsyncEnd => self.end_latest(thread, start_ns, line, notes),
        }
    }

    fn close(&mut self, thread: i64, begun: Begun, end_ns: i64) {
        if end_ns > begun.start_ns {
            self.whole.push([
                thread,
                begun.start_ns,
                begun.start_ns.saturating_sub(end_ns),
                begun.order,
                begun.name,
            ]);
        }
    }

    fn end_latest(&mut self, thread: i64, end_ns: i64, line: i64, notes: &mut Notes) {
        match self.threads[thread as usize].open.pop() {
            Some(begun) if begun.start_ns <= end_ns => self.close(thread, begun, end_ns),
            _ => {
                notes.records_read -= 1;
                notes.skip(
                    WarningKind::Structure,
                    line as u64,
                    "skipped the end of a span that had not begun",
                );
            }
        }
    }

    fn end_all(&mut self, notes: &mut Notes) {
        for index in 0..self.threads.len() {
            for begun in std::mem::take(&mut self.threads[index].open) {
                let message = "this span never ends; ended it with its thread's last event";
                notes.warn(WarningKind::Cut, begun.line as u64, message);
                self.close(index as i64, begun, self.threads[index].latest_ns);
            }
        }
    }

    pub fn fold(
        mut self,
        threads: &Threads,
        categories: &Interner,

        out: &mut Builder<'_>,
    ) -> Result<()> {
        // The counts and warnings are those of the main metric.
        let mut unheard = Notes::default();
        let notes = if out.is_main(TIME) { &mut out.notes } else { &mut unheard };
        self.end_all(notes);
        for [thread, at_ns, order, name, line] in std::mem::take(&mut self.edges).into_sorted() {
            match name {
                NO_NAME => self.end_latest(thread, at_ns, line, notes),
                _ => self.threads[thread as usize].open.push(Begun {
                    start_ns: at_ns,
                    order,
                    name,
                    line,
                }),
            }
        }
        self.end_all(notes);

        let (mut sweep, mut current_thread) = (Sweep::new(), None);
        let (has_children_first, mut tied) = (self.order.has_children_first(), Vec::new());
        let mut outermost_end_ns = i64::MIN;
        let mut sorted = self.whole.into_sorted().peekable();
        while let Some(first @ [thread, start_ns, minus_duration, ..]) = sorted.next() {
            if current_thread.replace(thread) != Some(thread) {
                sweep.advance(i64::MAX, out)?;
                sweep.root = threads.root(thread as u32, out)?.node;
                let root = |id| Ok(threads.root_in(thread as u32, categories.get(id), out)?.node);
                sweep.category_roots = categories.ids().map(root).collect::<Result<_>>()?;
                sweep.count_moves(categories.len())?;
                outermost_end_ns = i64::MIN;
            }
            sweep.advance(start_ns, out)?;
            tied.push(first);
            tied.extend(std::iter::from_fn(|| sorted.next_if(|next| next[..3] == first[..3])));
            if has_children_first && tied.iter().all(|span| span[3] & 1 == WRITTEN_WHOLE) {
                tied.reverse();
            }
            for [.., name] in tied.drain(..) {
                let (name, end_ns) =
                    (SpanName::unpack(name), start_ns.saturating_sub(minus_duration));
                sweep.push(name, end_ns, out)?;
                if end_ns > outermost_end_ns {
                    out.job(|stacks| {
                        let name = stacks.name(name.name);
                        Job::new(name, first_word(name).0, start_ns..end_ns)
                    });
                    outermost_end_ns = end_ns;
                } else {
                    out.phase(start_ns..end_ns, |stacks| first_word(stacks.name(name.name)).0);
                }
            }
        }
        sweep.advance(i64::MAX, out)
    }
}

/// Which of two spans that begin and end together is the parent. Chrome writes a span before those
/// inside it, and clang after them; the other spans of a trace show which way it is written.
#[derive(Default)]
struct WritingOrder {
    previous: Option<(u32, Range<i64>)>,
    /// Spans that came after one inside them, less those that came after one around them.
    votes: i64,
    /// Metadata came after a span. A tracer that writes only when it ends puts it there.
    has_late_metadata: bool,
}

impl WritingOrder {
    fn see(&mut self, thread: u32, span: &Range<i64>) {
        if let Some((_, previous)) =
            self.previous.replace((thread, span.clone())).filter(|it| it.0 == thread)
        {
            let holds = |outer: &Range<i64>, inner: &Range<i64>| {
                outer.start <= inner.start && inner.end <= outer.end && !inner.is_empty()
            };
            self.votes += i64::from(holds(span, &previous)) - i64::from(holds(&previous, span));
        }
    }

    fn has_children_first(&self) -> bool {
        self.votes > 0 || (self.votes == 0 && self.has_late_metadata)
    }
}
