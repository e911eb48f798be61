//! Adds the weight of one chunk's events to their stacks.

use super::events::{EVENTS, Found, NATIVE_SAMPLE, RUNNING, SAMPLES, WALL, Weight};
use super::losses::Losses;
use super::running::Share;
use super::stacks::Traces;
use crate::diagnostics::{Notes, Result, WarningKind};
use crate::engine::{Builder, Omission, Time};
use crate::model::StackEnd;
use crate::recording::jfr::chunks::Chunk;
use crate::recording::jfr::contents::{Contents, records};
use crate::recording::jfr::cursor::{Cursor, Decoded, Fault};
use crate::recording::jfr::schema::{KnownEvent, Role, Schema, Type};
use crate::recording::jfr::value::Value;

/// What is done with the events of one type.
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
    /// For each of `EVENTS`; `None` if it is not wanted.
    pub actions: [Option<Action>; EVENTS.len()],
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

struct Sample {
    weight: u64,
    time: Time,
    trace: Value,
    /// Its thread, that thread's state, and the class that it is about.
    context: [Value; 3],
    /// Its last frame is to be marked as native code.
    is_marked: bool,
    is_idle: bool,
    /// Another metric has counted it as a record.
    is_counted: bool,
}

pub(super) struct Adder<'a> {
    chunk: &'a Chunk<'a>,
    gap: Option<Fault>,
    schema: &'a Schema,
    traces: Traces<'a>,

    /// Constants were lost, so an event whose stack is undefined is left out.
    is_incomplete: bool,
    left_out: u64,
    losses: &'a mut Losses,
}

impl<'a> Adder<'a> {
    pub fn new(
        chunk: &'a Chunk<'a>,
        gap: Option<Fault>,
        contents: &'a Contents<'a>,

        losses: &'a mut Losses,
    ) -> Self {
        let traces = Traces::new(&contents.constants, chunk.bytes.len());
        let is_incomplete = gap.is_some() || contents.has_lost_constants;
        let schema = contents.constants.schema;
        Self { chunk, gap, schema, traces, is_incomplete, left_out: 0, losses }
    }

    pub fn add_all(mut self, plan: Plan, found: &mut Found, out: &mut Builder<'_>) -> Result<()> {
        let Plan { actions, wall_samples, shares } = plan;
        let mut shares = shares.into_iter();
        let count = |sum: &mut u64, sample: Sample| *sum = sum.saturating_add(sample.weight);
        for (type_id, body) in records(self.chunk) {
            let Some(of @ &Type { event: Some(KnownEvent { number: event, .. }), .. }) =
                self.schema.get(type_id)
            else {
                continue;
            };
            let Some(action) = actions[event] else { continue };
            match (self.read(of, EVENTS[event].weight, body, out.wants_times()), action) {
                (Ok(sample), Action::Add(metric)) => self.add(&sample, metric, out)?,
                (Ok(sample), Action::AddSample(metric)) => {
                    let share = shares.next().unwrap_or(Share { weight: 1, is_idle: false });
                    let is_wall = match wall_samples {
                        WallSamples::Unless(state) => sample.context[1] != state,
                        all_or_none => all_or_none == WallSamples::All,
                    };
                    let metric = if is_wall && metric == SAMPLES { WALL } else { metric };
                    let Share { weight, is_idle } = share;
                    let (is_marked, is_counted) = (event == NATIVE_SAMPLE, out.keeps(metric));
                    found[metric] = true;
                    found[RUNNING] |= metric != WALL && !is_idle;
                    if is_counted {
                        self.add(&sample, metric, out)?;
                    }
                    if metric != WALL && out.keeps(RUNNING) {
                        let sample = Sample { weight, is_marked, is_idle, is_counted, ..sample };
                        self.add(&sample, RUNNING, out)?;
                    }
                }
                (Ok(sample), Action::CountLostBytes) => count(&mut self.losses.bytes, sample),
                (Ok(sample), Action::CountLostCpuSamples) => {
                    count(&mut self.losses.cpu_samples, sample)
                }
                (Err(fault), _) => {
                    let message =
                        format_args!("{}; skipped an event", fault.in_input(self.chunk.offset));
                    out.notes.skip(WarningKind::BadRecord, None, message);
                }
            }
        }
        self.warn_of_gap(&mut out.notes);
        Ok(())
    }

    #[inline]
    fn read(
        &self,
        of: &Type,
        weighing: Weight,
        mut body: Cursor<'_>,
        wants_times: bool,
    ) -> Decoded<Sample> {
        let unreadable = body.fault("a weight is negative or missing");
        let roles =
            [Role::Weight, Role::Time, Role::Stack, Role::Thread, Role::State, Role::Subject];
        let [stated, time, trace, context @ ..] = self.schema.pick(of, roles, &mut body)?;
        let clock = &self.chunk.clock;
        let weight = match (weighing, stated) {
            (Weight::One, _) => 1,
            (Weight::Amount(_), Value::Number(_)) => stated.number(),
            (_, Value::Number(_)) => clock.length_ns(stated.number()),
            _ => return Err(unreadable),
        };
        let weight = u64::try_from(weight).map_err(|_| unreadable)?;
        let time = match (wants_times.then(|| clock.instant_ns(time.number())), weighing) {
            (None, _) => Time::Unknown,
            (Some(start_ns), Weight::Duration) => {
                Time::During(start_ns..start_ns.saturating_add_unsigned(weight))
            }
            (Some(start_ns), _) => Time::At(start_ns),
        };
        Ok(Sample {
            weight,
            time,
            trace,
            context,
            is_marked: false,
            is_idle: false,
            is_counted: false,
        })
    }

    #[inline]
    fn add(&mut self, sample: &Sample, metric: usize, out: &mut Builder<'_>) -> Result<()> {
        let root = match out.request().splits_samples() {
            true => self.traces.root(sample.context, out)?,
            false => StackEnd::ROOT,
        };
        let records = u64::from(!sample.is_counted);
        match out.trim(metric, sample.weight, &sample.time, None) {
            Some(kept) if sample.is_idle => out.omit(Omission::Idle, metric, kept),
            Some(kept @ 1..) => {
                let stack =
                    self.traces.follow(root, sample.trace, sample.is_marked, &mut out.stacks)?;
                if stack.is_undefined && self.is_incomplete {
                    self.left_out += records;
                    out.omit(Omission::Damaged, metric, kept);
                    return Ok(());
                }
                self.losses.truncated += records * u64::from(stack.is_truncated);
                self.losses.undefined += records * u64::from(stack.is_undefined);
                out.add(stack.node, metric, kept)?;
            }
            _ => {}
        }
        out.notes.records_read += records;
        Ok(())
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
