//! Adds the weight of one chunk's events to their stacks.

use super::chunks::Chunk;
use super::contents::{Contents, records};
use super::cursor::{Cursor, Decoded, Fault};
use super::events::{EVENTS, Weight};
use super::losses::Losses;
use super::schema::{Role, Schema, Type};
use super::stacks::Stacks;
use super::values::Value;
use crate::diagnostics::{Notes, Result, WarningKind};
use crate::model::{Profile, StackEnd, TimeRange, length_ns};

/// What is done with the events of one type.
#[derive(Clone, Copy)]
pub(super) enum Action {
    /// To a column, or for `None` to the main metric.
    Add(Option<usize>),
    CountLostBytes,
    CountLostCpuSamples,
}

/// For each of `EVENTS`; `None` if it is not wanted.
pub(super) type Actions = [Option<Action>; EVENTS.len()];

struct Sample {
    weight: u64,
    /// The part of the weight that is in the time range.
    kept: u64,
    trace: Value,
    /// Its thread, that thread's state, and the class that it is about.
    context: [Value; 3],
}

pub(super) struct Adder<'a> {
    chunk: &'a Chunk<'a>,
    gap: Option<Fault>,
    schema: &'a Schema,
    stacks: Stacks<'a>,
    /// With the time that it counts from.
    range: Option<(TimeRange, i64)>,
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
        range: Option<(TimeRange, i64)>,
        losses: &'a mut Losses,
    ) -> Self {
        let stacks = Stacks::new(&contents.constants, chunk.bytes.len());
        let is_incomplete = gap.is_some() || contents.has_lost_constants;
        let schema = contents.constants.schema;
        Self { chunk, gap, schema, stacks, range, is_incomplete, left_out: 0, losses }
    }

    pub fn add_all(mut self, actions: &Actions, profile: &mut Profile) -> Result<()> {
        let count = |sum: &mut u64, sample: Sample| *sum = sum.saturating_add(sample.weight);
        for (type_id, body) in records(self.chunk) {
            let Some(of @ &Type { event: Some(event), .. }) = self.schema.get(type_id) else {
                continue;
            };
            let Some(action) = actions[event] else { continue };
            match (self.read(of, EVENTS[event].weight, body), action) {
                (Ok(sample), Action::Add(column)) => self.add(&sample, column, profile)?,
                (Ok(sample), Action::CountLostBytes) => count(&mut self.losses.bytes, sample),
                (Ok(sample), Action::CountLostCpuSamples) => {
                    count(&mut self.losses.cpu_samples, sample)
                }
                (Err(fault), _) => {
                    let message =
                        format_args!("{}; skipped an event", fault.in_input(self.chunk.offset));
                    profile.notes.skip(WarningKind::BadRecord, None, message);
                }
            }
        }
        self.warn_of_gap(&mut profile.notes);
        Ok(())
    }

    #[inline]
    fn read(&self, of: &Type, weighing: Weight, mut body: Cursor<'_>) -> Decoded<Sample> {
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
        let kept = self.range.map_or(weight, |(range, first_ns)| {
            let start_ns = clock.instant_ns(time.number());
            let span_ns = start_ns..start_ns.saturating_add_unsigned(weight);
            match weighing {
                Weight::Duration => length_ns(&range.clip(span_ns, first_ns)),
                _ if range.contains(i128::from(start_ns) - i128::from(first_ns)) => weight,
                _ => 0,
            }
        });
        Ok(Sample { weight, kept, trace, context })
    }

    #[inline]
    fn add(&mut self, sample: &Sample, column: Option<usize>, profile: &mut Profile) -> Result<()> {
        let Profile { stacks, notes, context, .. } = profile;
        if column.is_none() {
            notes.book_read(sample.weight);
            notes.book_filtered(sample.weight - sample.kept);
        }
        let root = match context.splits_samples() {
            true => self.stacks.root(sample.context, context, stacks)?,
            false => StackEnd::ROOT,
        };
        if sample.kept > 0 {
            let stack = self.stacks.follow(root, sample.trace, stacks)?;
            if stack.is_undefined && self.is_incomplete {
                self.left_out += 1;
                notes.book_skipped(if column.is_none() { sample.kept } else { 0 });
                return Ok(());
            }
            self.losses.truncated += u64::from(stack.is_truncated);
            self.losses.undefined += u64::from(stack.is_undefined);
            stacks.add_to(column, stack.node, sample.kept)?;
        }
        notes.records_read += 1;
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
