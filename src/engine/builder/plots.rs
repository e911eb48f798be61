//! The timeline, if one was asked for. A reader plots the weight that it adds, or will add.
//!
//! Nothing breaks if it cannot: whoever shows a timeline checks that its cells add up to the stacks.

use std::ops::Range;

use super::samples::{Progress, Time, weight_until};
use super::state::Builder;
use crate::diagnostics::Result;
use crate::model::timeline::MAIN_SERIES;
use crate::model::{NodeId, length_ns};

impl Builder<'_> {
    #[inline]
    pub(crate) fn wants_timeline(&self) -> bool {
        self.request.timeline
    }

    /// Makes this the thread of what is plotted next.
    #[inline]
    pub(crate) fn enter_thread(&mut self, name: &[u8], id: &[u8]) -> Result<()> {
        if self.wants_timeline() {
            self.thread = self.stacks.all.timeline_mut()?.thread(name, id)?;
        }
        Ok(())
    }

    /// Plots the part of a weight that is in the time range, for the thread that `root` was last given.
    /// `stack` is the index of a node, or a number of the reader's own until `move_plots`.
    #[inline(always)]
    pub(crate) fn plot(
        &mut self,
        stack: usize,
        metric: usize,
        weight: u64,
        time: &Time,
        progress: Progress<'_>,
    ) -> Result<()> {
        match self.wants_timeline()
            && weight > 0
            && (self.keeps(metric) || self.offer.main.is_none())
        {
            true => self.plot_wanted(stack, metric, weight, time, progress),
            false => Ok(()),
        }
    }

    /// As `plot`, with a value for each metric.
    #[inline(always)]
    pub(crate) fn plot_each(&mut self, stack: usize, values: &[u64], time: &Time) -> Result<()> {
        values
            .iter()
            .enumerate()
            .try_for_each(|(metric, &weight)| self.plot(stack, metric, weight, time, None))
    }

    #[inline(never)]
    fn plot_wanted(
        &mut self,
        stack: usize,
        metric: usize,
        weight: u64,
        time: &Time,
        progress: Progress<'_>,
    ) -> Result<()> {
        let spread = time.spread(progress);
        let Some(Range { start, end }) = self.part_in_range(time, spread.is_some()) else {
            return Ok(());
        };
        let (first_ns, thread) = (self.first_ns.unwrap_or(0), self.thread);
        let since_first = |ns: i64| length_ns(&(first_ns..ns));
        let timeline = self.stacks.all.timeline_mut()?;
        let series =
            timeline.series_of(&self.offer.declared[metric].column.name, *time != Time::Unknown);
        let Some(span) = spread else {
            timeline.reach(since_first(start));
            timeline.add(series, stack, thread, since_first(start), weight);
            return Ok(());
        };
        timeline.reach(since_first(end - 1));
        let (slice_ns, mut from) = (timeline.slice_ns(), start);
        while from < end {
            let slice_end = (since_first(from) / slice_ns + 1).saturating_mul(slice_ns);
            let to = first_ns.saturating_add_unsigned(slice_end).clamp(from + 1, end);
            let [before, after] = [from, to].map(|ns| weight_until(ns, weight, span, progress));
            timeline.add(series, stack, thread, since_first(from), after - before);
            from = to;
        }
        Ok(())
    }

    /// Says which node each of the reader's own numbers stands for. All plots so far must have those.
    pub(crate) fn move_plots(&mut self, nodes: &[NodeId]) {
        let series = self.stacks.all.timeline.iter_mut().flat_map(|it| &mut it.series);
        for cell in series.flat_map(|it| &mut it.cells) {
            cell.stack = nodes[cell.stack as usize].index() as u32;
        }
    }

    /// Keeps the series of the metrics that are kept.
    pub(super) fn finish_timeline(&mut self) {
        let all = &mut self.stacks.all;
        let Some(timeline) = &mut all.timeline else { return };
        timeline.series.retain(|it| all.columns.iter().any(|column| column.name == it.metric));
        let main = timeline.series.iter_mut().find(|it| it.metric == all.columns[0].name);
        main.into_iter().for_each(|it| it.metric = MAIN_SERIES.into());
    }
}
