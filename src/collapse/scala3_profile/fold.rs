//! Adds the phases of each run to the stacks.

use std::ops::Range;

use super::run::{Measure, Phase, Run};
use crate::diagnostics::{Notes, Result};
use crate::model::{Context, NameId, NodeId, Occurrences, TimeRange};

/// A row's value: what the phase did, and what it spent waiting.
#[derive(Clone, Copy)]
struct Shares {
    working: u64,
    waiting: u64,
}

impl Shares {
    #[inline(always)]
    fn of(run: &Run, row: &Phase, measure: Measure) -> Self {
        let value = row.values[measure as usize];
        let waiting = match measure {
            Measure::Wall if row.is_background => row.idle_ns.min(value),
            Measure::Wall => run.paused_ns(&row.span_ns).min(value),
            _ => 0,
        };
        Self { working: value - waiting, waiting }
    }

    /// What falls in a time range. Pauses lie where they happened; all else is spread evenly.
    fn inside(
        self,
        range: TimeRange,
        first_ns: i64,
        run: &Run,
        row: &Phase,
        measure: Measure,
    ) -> Self {
        let Range { start, end } = row.span_ns;
        let inside = range.clip(start..end, first_ns);
        let has_pauses = measure == Measure::Wall && !row.is_background;
        let elapsed = |until: i64| until.max(start).abs_diff(start);
        let paused = |until: i64| run.paused_ns(&(start..until));
        let working = |until: i64| elapsed(until) - if has_pauses { paused(until) } else { 0 };
        // Both ends are rounded down from the span's start, so that adjacent ranges add up exactly.
        let part = |amount: u64, progress: &dyn Fn(i64) -> u64| match u128::from(progress(end)) {
            0 => {
                if range.contains(i128::from(start) - i128::from(first_ns)) {
                    amount
                } else {
                    0
                }
            }
            whole => {
                let until = |ns| u128::from(amount) * u128::from(progress(ns)) / whole;
                (until(inside.end) - until(inside.start)) as u64
            }
        };
        Self {
            working: part(self.working, &working),
            waiting: part(self.waiting, if has_pauses { &paused } else { &elapsed }),
        }
    }
}

pub(super) struct RunFolder<'a> {
    main: Measure,
    extras: Vec<Measure>,
    stacks: &'a mut Occurrences,
    context: &'a mut Context,
    /// The frame for each of the reader's names. It grows with them.
    frames: Vec<NameId>,
    first_ns: Option<i64>,
    /// The weight outside the time range.
    filtered: u64,
    read: i128,
}

impl<'a> RunFolder<'a> {
    pub fn new(
        main: Measure,
        extras: Vec<Measure>,
        stacks: &'a mut Occurrences,
        context: &'a mut Context,
    ) -> Self {
        context.has_times = true;
        Self {
            main,
            extras,
            stacks,
            context,
            frames: Vec::new(),
            first_ns: None,
            filtered: 0,
            read: 0,
        }
    }

    pub fn book(self, notes: &mut Notes) {
        notes.book_read(self.read);
        notes.book_filtered(self.filtered);
    }

    pub fn add(&mut self, run: &Run) -> Result<()> {
        self.read +=
            run.rows.iter().map(|row| i128::from(row.values[self.main as usize])).sum::<i128>();
        for name in run.names.ids().skip(self.frames.len()) {
            self.frames.push(self.stacks.intern(run.names.get(name))?);
        }
        self.first_ns =
            self.first_ns.or_else(|| run.rows.iter().map(|row| row.span_ns.start).min());
        let output = self.stacks.intern(&run.output)?;
        if !self.extras.is_empty()
            || self.context.splits_samples()
            || self.context.time_range.is_some()
        {
            return run.rows.iter().try_for_each(|row| self.add_in_context(run, row, output));
        }
        let root = self.stacks.child(Occurrences::ROOT, output)?;
        for row in &run.rows {
            let node = self.node(root, row)?;
            self.add_shares(None, node, Shares::of(run, row, self.main), row)?;
        }
        Ok(())
    }

    fn add_in_context(&mut self, run: &Run, row: &Phase, output: NameId) -> Result<()> {
        let thread = row.thread.map_or(&b""[..], |name| run.names.get(name));
        let root = self.context.thread_root(thread, self.stacks)?.node;
        let root = self.stacks.child(root, output)?;
        let node = self.node(root, row)?;
        for column in std::iter::once(None).chain((0..self.extras.len()).map(Some)) {
            let measure = column.map_or(self.main, |at| self.extras[at]);
            let mut shares = Shares::of(run, row, measure);
            if let Some((range, first_ns)) = self.context.time_range.zip(self.first_ns) {
                shares = shares.inside(range, first_ns, run, row, measure);
            }
            if column.is_none() {
                let outside = row.values[measure as usize] - shares.working - shares.waiting;
                self.filtered = self.filtered.saturating_add(outside);
            }
            self.add_shares(column, node, shares, row)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn node(&mut self, root: NodeId, row: &Phase) -> Result<NodeId> {
        let parent = match row.is_background {
            true => self.stacks.child_named(root, b"[background]")?,
            false => root,
        };
        let node = self.stacks.child(parent, self.frames[row.phase as usize])?;
        row.purpose
            .map_or(Ok(node), |purpose| self.stacks.child(node, self.frames[purpose as usize]))
    }

    #[inline(always)]
    fn add_shares(
        &mut self,
        column: Option<usize>,
        node: NodeId,
        shares: Shares,
        row: &Phase,
    ) -> Result<()> {
        self.stacks.add_to(column, node, shares.working)?;
        if shares.waiting > 0 {
            let name =
                self.stacks.intern_folded(if row.is_background { b"[idle]" } else { b"[gc]" })?;
            let node = self.stacks.child(node, name)?;
            self.stacks.add_to(column, node, shares.waiting)?;
        }
        Ok(())
    }
}
