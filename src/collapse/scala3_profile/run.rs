//! One run of the compiler: its phases and its collector pauses.

use std::ops::Range;

use crate::diagnostics::Result;
use crate::model::Interner;

/// A column of a [`Phase`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Measure {
    Wall,
    Cpu,
    User,
    Allocation,
}

/// What a reader must find in each row.
#[derive(Clone, Copy)]
pub(crate) struct Wanted {
    pub main: Measure,
    pub threads: bool,
}

impl Measure {
    /// In the order of the format's metrics.
    pub const ALL: [Self; 4] = [Self::Wall, Self::Cpu, Self::User, Self::Allocation];

    /// Its place among a row's last six fields: run, idle, CPU, user, allocation, heap.
    #[inline]
    pub(super) fn column(self) -> usize {
        match self {
            Self::Wall => 0,
            Self::Cpu => 2,
            Self::User => 3,
            Self::Allocation => 4,
        }
    }
}

/// One row. Its names are numbers in [`Run::names`], or pieces of a block.
pub(crate) struct Phase<N = u32> {
    pub is_background: bool,
    /// Readings of a clock with an arbitrary origin.
    pub span_ns: Range<i64>,
    pub phase: N,
    /// Only background rows have one.
    pub purpose: Option<N>,
    /// Only if threads were asked for.
    pub thread: Option<u32>,
    /// Only those that were asked for, in the order of [`Measure`]'s variants.
    pub values: [u64; 4],
    pub idle_ns: u64,
}

/// A frame below a run's output directory.
#[derive(Clone, Copy)]
pub(super) enum PhaseFrame<N> {
    Background,
    Phase(N),
    Purpose(N),
    Collector,
    Idle,
}

impl<N: Copy> Phase<N> {
    /// Gives `row` the frames of a phase of `run`, each with its depth and its own values.
    #[inline(always)]
    pub(super) fn for_each_row<E>(
        &self,
        run: &Run,
        mut row: impl FnMut(usize, PhaseFrame<N>, [u64; 4]) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut depth, mut frame, mut working) = (1, PhaseFrame::Phase(self.phase), self.values);
        if self.is_background {
            row(depth, PhaseFrame::Background, [0; 4])?;
            depth += 1;
        }
        if let Some(purpose) = self.purpose {
            row(depth, frame, [0; 4])?;
            (depth, frame) = (depth + 1, PhaseFrame::Purpose(purpose));
        }
        let (waiter, waiting) = match self.is_background {
            true => (PhaseFrame::Idle, self.idle_ns),
            false => (PhaseFrame::Collector, run.paused_ns(&self.span_ns)),
        };
        let waiting = waiting.min(working[Measure::Wall as usize]);
        working[Measure::Wall as usize] -= waiting;
        row(depth, frame, working)?;
        if waiting > 0 { row(depth + 1, waiter, [waiting, 0, 0, 0]) } else { Ok(()) }
    }
}

/// Reused from run to run. A pause may be written after the phase that it interrupted, so a run
/// is held until the next begins.
#[derive(Default)]
pub(crate) struct Run {
    pub id: i64,
    /// Its place among the runs of its input. A run that others interrupted comes in several parts.
    pub serial: u64,
    pub output: Vec<u8>,
    /// The console states no times, so its phases are put end to end.
    pub is_from_console: bool,
    pub rows: Vec<Phase>,
    /// Sorted and disjoint, once `merge_pauses` has been called.
    pub pauses_ns: Vec<Range<i64>>,
    /// The length of all pauses before each, and then of all.
    paused_before_ns: Vec<u64>,
    /// Shared by all runs of an input.
    pub names: Interner,
}

impl Run {
    /// The intervals are estimates and overlap, so adding them up would count time twice.
    pub(super) fn merge_pauses(&mut self) {
        self.pauses_ns.retain(|pause| !pause.is_empty());
        self.pauses_ns.sort_unstable_by_key(|pause| pause.start);
        self.pauses_ns.dedup_by(|next, kept| {
            let overlaps = next.start <= kept.end;
            if overlaps {
                kept.end = kept.end.max(next.end);
            }
            overlaps
        });
        self.paused_before_ns.clear();
        self.paused_before_ns.push(0);
        for (index, pause) in self.pauses_ns.iter().enumerate() {
            self.paused_before_ns
                .push(self.paused_before_ns[index] + pause.end.abs_diff(pause.start));
        }
    }

    /// For how much of a span the collector had stopped the compiler.
    #[inline(always)]
    pub fn paused_ns(&self, span_ns: &Range<i64>) -> u64 {
        // A loop over a few is quicker than a search, whose branches nothing predicts.
        if self.pauses_ns.len() <= 8 {
            let overlap = |pause: &Range<i64>| {
                let start = pause.start.max(span_ns.start);
                pause.end.min(span_ns.end).max(start).abs_diff(start)
            };
            return self.pauses_ns.iter().map(overlap).sum();
        }
        let paused_until = |clock_ns: i64| {
            let ended = self.pauses_ns.partition_point(|pause| pause.end <= clock_ns);
            let running = self.pauses_ns.get(ended).filter(|pause| pause.start < clock_ns);
            self.paused_before_ns[ended] + running.map_or(0, |pause| clock_ns.abs_diff(pause.start))
        };
        paused_until(span_ns.end).saturating_sub(paused_until(span_ns.start))
    }
}
