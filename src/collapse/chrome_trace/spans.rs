//! Pairs beginnings with ends, and gives each instant to the spans that cover it.

use std::ops::Range;

use super::sorter::Sorter;
use super::threads::Threads;
use crate::diagnostics::{Notes, Result, WarningKind};
use crate::model::{NameId, NodeId, Occurrences, Profile, check_depth};

/// Stands for the name in the record of an `E` event.
const NO_NAME: i64 = -1;

pub(super) enum Edge {
    Whole(NameId),
    /// Paired in the order of time.
    Begin(NameId),
    End,
    /// Paired in the order of the file.
    AsyncBegin(NameId),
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
}

impl Spans {
    pub fn has_any(&self) -> bool {
        self.count > 0
    }

    pub fn add(&mut self, thread: u32, span: Range<i64>, edge: Edge, line: u64, notes: &mut Notes) {
        let (index, thread) = (thread as usize, i64::from(thread));
        if index >= self.threads.len() {
            self.threads.resize(index + 1, Thread { latest_ns: i64::MIN, open: Vec::new() });
        }
        self.threads[index].latest_ns = self.threads[index].latest_ns.max(span.end);
        self.count += 1;
        let (start_ns, order, line) = (span.start, self.count, line as i64);
        let begun = |name: NameId| Begun { start_ns, order, name: name.0.into(), line };
        match edge {
            Edge::Whole(name) => self.close(thread, begun(name), span.end),
            Edge::Begin(name) => self.edges.push([thread, start_ns, order, name.0.into(), line]),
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

    /// `first_ns` is the time of the trace's first event.
    pub fn fold(
        mut self,
        threads: &Threads,
        column: Option<usize>,
        first_ns: i64,
        profile: &mut Profile,
    ) -> Result<()> {
        // The counts and warnings are those of the main metric.
        let mut unheard = Notes::default();
        let notes = if column.is_none() { &mut profile.notes } else { &mut unheard };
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

        profile.context.has_times = true;
        let always = i64::MIN..i64::MAX;
        let range_ns =
            profile.context.time_range.map_or(always.clone(), |it| it.clip(always, first_ns));
        let (active, outliving) = Default::default();
        let mut sweep = Sweep {
            root: NodeId::ROOT,
            column,
            range_ns,
            filtered: 0,
            now_ns: 0,
            active,
            outliving,
        };
        let mut current_thread = None;
        for [thread, start_ns, minus_duration, _, name] in self.whole.into_sorted() {
            if current_thread.replace(thread) != Some(thread) {
                sweep.advance(i64::MAX, &mut profile.stacks)?;
                sweep.root = threads.root(thread as u32, profile)?.node;
            }
            sweep.advance(start_ns, &mut profile.stacks)?;
            sweep.push(
                NameId(name as u32),
                start_ns.saturating_sub(minus_duration),
                &mut profile.stacks,
            )?;
        }
        sweep.advance(i64::MAX, &mut profile.stacks)?;
        profile.notes.filter_out(if column.is_none() { sweep.filtered } else { 0 });
        Ok(())
    }
}

#[derive(Clone, Copy)]
struct Active {
    name: NameId,
    end_ns: i64,
    node: NodeId,
    /// The earliest end of this span and those outside it.
    first_end_ns: i64,
}

/// The spans that cover the present instant, outermost first.
struct Sweep {
    root: NodeId,
    column: Option<usize>,
    /// Time outside it goes to `filtered`.
    range_ns: Range<i64>,
    filtered: u64,
    now_ns: i64,
    active: Vec<Active>,
    outliving: Vec<Active>,
}

impl Sweep {
    fn push(&mut self, name: NameId, end_ns: i64, stacks: &mut Occurrences) -> Result<()> {
        let outer = self.active.last().map_or((self.root, end_ns), |it| (it.node, it.first_end_ns));
        let node = stacks.child(outer.0, name)?;
        self.active.push(Active { name, end_ns, node, first_end_ns: end_ns.min(outer.1) });
        check_depth(self.active.len())
    }

    fn advance(&mut self, to_ns: i64, stacks: &mut Occurrences) -> Result<()> {
        while let Some(&Active { node, first_end_ns, .. }) = self.active.last() {
            let until_ns = first_end_ns.min(to_ns);
            let inside = |ns: i64| ns.clamp(self.range_ns.start, self.range_ns.end);
            let kept_ns = inside(until_ns).abs_diff(inside(self.now_ns));
            stacks.add_to(self.column, node, kept_ns)?;
            self.filtered = self.filtered.saturating_add(until_ns.abs_diff(self.now_ns) - kept_ns);
            self.now_ns = until_ns;
            if first_end_ns > to_ns {
                break;
            }
            // Spans may overlap in part: those that outlive an outer one move up.
            let kept = self.active.partition_point(|span| span.first_end_ns > until_ns);
            self.outliving
                .extend(self.active.drain(kept..).rev().filter(|span| span.end_ns > until_ns));
            while let Some(span) = self.outliving.pop() {
                self.push(span.name, span.end_ns, stacks)?;
            }
        }
        self.now_ns = to_ns;
        Ok(())
    }
}
