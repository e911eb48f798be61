//! Adds the weight of one chunk's events to their stacks.

use super::events::{NATIVE_SAMPLE, RUNNING, SAMPLES, WALL, Weight};
use super::losses::Losses;
use super::metrics::Metrics;
use super::overlaps::{Overlaps, Span};
use super::running::Share;
use super::sample::{Sample, Weighing};
use super::stacks::{Stack, Traces};
use crate::diagnostics::{Notes, Result, WarningKind};
use crate::engine::{Builder, Omission};
use crate::model::StackEnd;
use crate::recording::jfr::chunks::Chunk;
use crate::recording::jfr::contents::{Contents, records};
use crate::recording::jfr::cursor::Fault;
use crate::recording::jfr::schema::Schema;
use crate::recording::jfr::value::Value;

/// What is done with an event.
#[derive(Clone, Copy)]
pub(super) enum Action {
    /// To a metric.
    Add(usize),
    /// To this metric or to `wall`, and to `running`.
    AddSample(usize),
    CountLostBytes,
    CountLostCpuSamples,
}

/// What is done with the events of one chunk.
pub(super) struct Plan {
    /// By the index of their type.
    pub steps: Vec<Vec<(Action, Weighing)>>,
    pub wall_samples: WallSamples,
    /// Of its samples in `running`, in order. Without any, each weighs 1.
    pub shares: Vec<Share>,
}

/// Which execution samples are of the wall clock. async-profiler writes both kinds as one event.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum WallSamples {
    None,
    /// Those whose thread's state is another than this.
    Unless(Value),
    All,
}

pub(super) struct Adder<'a> {
    chunk: &'a Chunk<'a>,
    gap: Option<Fault>,
    schema: &'a Schema,
    traces: Traces<'a>,
    /// Constants were lost, so an event whose stack is undefined is left out.
    is_incomplete: bool,
    left_out: u64,
    /// No metric has counted the current event as a record yet.
    is_new_record: bool,
    losses: &'a mut Losses,
    overlaps: &'a mut Overlaps,
}

impl<'a> Adder<'a> {
    pub fn new(
        chunk: &'a Chunk<'a>,
        gap: Option<Fault>,
        contents: &'a Contents<'a>,
        losses: &'a mut Losses,
        overlaps: &'a mut Overlaps,
    ) -> Self {
        let traces = Traces::new(&contents.constants, chunk.bytes.len());
        let is_incomplete = gap.is_some() || contents.has_lost_constants;
        let (schema, left_out, is_new_record) = (contents.constants.schema, 0, true);
        Self {
            chunk,
            gap,
            schema,
            traces,
            is_incomplete,
            left_out,
            is_new_record,
            losses,
            overlaps,
        }
    }

    pub fn add_all(
        mut self,
        plan: Plan,
        metrics: &mut Metrics,
        out: &mut Builder<'_>,
    ) -> Result<()> {
        let Plan { steps, wall_samples, shares } = plan;
        let (mut shares, clock) = (shares.into_iter(), &self.chunk.clock);
        let count = |sum: &mut u64, sample: Sample| *sum = sum.saturating_add(sample.weight);
        for (type_id, body) in records(self.chunk) {
            let Some(of) = self.schema.get(type_id) else { continue };
            self.is_new_record = true;
            for (action, weighing) in &steps[of.index] {
                let sample = match weighing.read(self.schema, of, body, clock, out.wants_times()) {
                    Ok(sample) => sample,
                    Err(fault) => {
                        let fault = fault.in_input(self.chunk.offset);
                        let message = format_args!("{fault}; skipped an event");
                        out.notes.skip(WarningKind::BadRecord, None, message);
                        break;
                    }
                };
                match *action {
                    Action::Add(metric) => self.add_event(&sample, weighing.weight, metric, out)?,
                    Action::AddSample(metric) => {
                        let share = shares.next().unwrap_or(Share { weight: 1, is_idle: false });
                        let is_wall = match wall_samples {
                            WallSamples::Unless(state) => sample.context[1] != state,
                            all_or_none => all_or_none == WallSamples::All,
                        };
                        let metric = if is_wall && metric == SAMPLES { WALL } else { metric };
                        metrics.find(metric);
                        if out.keeps(metric) {
                            self.add(&sample, metric, false, out)?;
                        }
                        if metric != WALL {
                            let is_native = of.event.is_some_and(|it| it.number == NATIVE_SAMPLE);
                            self.add_running(sample, share, is_native, metrics, out)?;
                        }
                    }
                    Action::CountLostBytes => count(&mut self.losses.bytes, sample),
                    Action::CountLostCpuSamples => count(&mut self.losses.cpu_samples, sample),
                }
            }
        }
        self.warn_of_gap(&mut out.notes);
        self.overlaps.end_chunk(out)
    }

    #[inline(always)]
    fn add_running(
        &mut self,
        mut sample: Sample,
        share: Share,
        is_native: bool,
        metrics: &mut Metrics,
        out: &mut Builder<'_>,
    ) -> Result<()> {
        sample.weight = share.weight;
        if !share.is_idle {
            metrics.find(RUNNING);
        }
        match (out.keeps(RUNNING), share.is_idle) {
            (false, _) => {}
            (true, false) => self.add(&sample, RUNNING, is_native, out)?,
            (true, true) => {
                let (_, kept) = self.start(&sample, RUNNING, out)?;
                out.omit(Omission::Idle, RUNNING, kept);
                out.notes.records_read += self.count_record();
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn add_event(
        &mut self,
        sample: &Sample,
        weight: Weight,
        metric: usize,
        out: &mut Builder<'_>,
    ) -> Result<()> {
        // The constructor of `Throwable` has reported it already.
        if weight == Weight::Throwable && self.traces.ends_in_error(sample.trace)? {
            out.omit(Omission::CountedElsewhere, metric, sample.weight);
            out.notes.records_read += self.count_record();
            return Ok(());
        }
        let Some((stack, kept)) = self.place(sample, metric, false, out)? else { return Ok(()) };
        match weight {
            Weight::Nested | Weight::Call => {
                let node = match weight {
                    Weight::Call => self.traces.call(stack, sample.method, &mut out.stacks)?,
                    _ => stack.node,
                };
                let span = Span { ticks: sample.ticks, weight: kept };
                self.overlaps.add_span(metric, sample.context[0], node, span);
            }
            Weight::Census => self.overlaps.add_to_census(metric, stack.node, kept),
            _ => sample
                .plot(stack.node, metric, out)
                .and_then(|()| out.add(stack.node, metric, kept))?,
        }
        Ok(())
    }

    #[inline(always)]
    fn add(
        &mut self,
        sample: &Sample,
        metric: usize,
        is_native: bool,
        out: &mut Builder<'_>,
    ) -> Result<()> {
        match self.place(sample, metric, is_native, out)? {
            Some((stack, kept)) => sample
                .plot(stack.node, metric, out)
                .and_then(|()| out.add(stack.node, metric, kept)),
            None => Ok(()),
        }
    }

    #[inline(always)]
    fn count_record(&mut self) -> u64 {
        std::mem::take(&mut self.is_new_record).into()
    }

    /// A sample's root, and its weight in the time range.
    #[inline(always)]
    fn start(
        &mut self,
        sample: &Sample,
        metric: usize,
        out: &mut Builder<'_>,
    ) -> Result<(StackEnd, u64)> {
        let root = match out.request().wants_threads() {
            true => self.traces.root(sample.context, out)?,
            false => StackEnd::ROOT,
        };
        Ok((root, if out.has_time_range() { sample.trim(metric, out) } else { sample.weight }))
    }

    /// The stack and weight of a sample, unless it has none to add.
    #[inline]
    fn place(
        &mut self,
        sample: &Sample,
        metric: usize,
        is_native: bool,
        out: &mut Builder<'_>,
    ) -> Result<Option<(Stack, u64)>> {
        let ((root, kept), records) = (self.start(sample, metric, out)?, self.count_record());
        if kept == 0 {
            out.notes.records_read += records;
            return Ok(None);
        }
        let stack = self.traces.follow(root, sample.trace, is_native, &mut out.stacks)?;
        if stack.is_undefined && self.is_incomplete {
            self.left_out += records;
            out.omit(Omission::Damaged, metric, kept);
            return Ok(None);
        }
        self.losses.truncated += records * u64::from(stack.is_truncated);
        self.losses.undefined += records * u64::from(stack.is_undefined);
        out.notes.records_read += records;
        Ok(Some((stack, kept)))
    }

    fn warn_of_gap(&self, notes: &mut Notes) {
        notes.records_skipped += self.left_out;
        let Some(gap) = self.gap.map(|it| it.in_input(self.chunk.offset)) else { return };
        let but = match self.left_out {
            0 => String::new(),
            count => format!(", except {count} whose stacks were to come later"),
        };
        notes.warn(WarningKind::Cut, None, format_args!("{gap}; kept the events before{but}"));
    }
}
