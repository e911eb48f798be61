//! Reads one event's weight, time and stack.

use super::events::Weight;
use super::settings::Profiler;
use crate::diagnostics::Result;
use crate::engine::{Builder, Time};
use crate::model::NodeId;
use crate::recording::jfr::chunks::Clock;
use crate::recording::jfr::cursor::{Cursor, Decoded};
use crate::recording::jfr::schema::{Role, Schema, Type};
use crate::recording::jfr::value::Value;

pub(super) struct Sample {
    pub weight: u64,
    time: Time,
    /// Its weight is samples at equal intervals, from the first instant of its time to the last.
    is_batch: bool,
    /// Its start and end. The ticks of a process's chunks agree exactly, and their times do not.
    pub ticks: [i64; 2],
    pub trace: Value,
    /// The one that was traced.
    pub method: Value,
    /// Its thread, that thread's state, and the class that it is about.
    pub context: [Value; 3],
}

impl Sample {
    /// Calls `with` with how its weight is spread, if that is not evenly.
    fn with_progress<T>(&self, with: impl FnOnce(Option<&dyn Fn(i64) -> u64>) -> T) -> T {
        let (Time::During(span), true) = (&self.time, self.is_batch) else { return with(None) };
        let (gaps, length) = (u128::from(self.weight - 1), span.end.abs_diff(span.start) - 1);
        let samples_before = |ns: i64| {
            let elapsed = u128::from(ns.abs_diff(span.start));
            (elapsed * gaps).div_ceil(length.into()).min(gaps + 1) as u64
        };
        with(Some(&samples_before))
    }

    /// The part of its weight that is in the time range.
    pub fn trim(&self, metric: usize, out: &mut Builder<'_>) -> u64 {
        self.with_progress(|progress| out.trim(metric, self.weight, &self.time, progress))
            .unwrap_or(0)
    }

    #[inline]
    pub fn plot(&self, node: NodeId, metric: usize, out: &mut Builder<'_>) -> Result<()> {
        self.with_progress(|progress| {
            out.plot(node.index(), metric, self.weight, &self.time, progress)
        })
    }
}

/// How the events of one type are weighed for one metric.
#[derive(Clone, Copy)]
pub(super) struct Weighing {
    pub weight: Weight,
    wall_period_ns: u64,
}

fn scaled(amount: i64, scale: Value) -> Option<i64> {
    match scale {
        Value::Float(bits) => {
            let product = (amount as f64 * f64::from(f32::from_bits(bits))).round();
            (product < i64::MAX as f64).then_some(product as i64)
        }
        Value::Number(_) => amount.checked_mul(scale.number()),
        _ => Some(amount),
    }
}

impl Weighing {
    pub fn new(weight: Weight, profiler: &Profiler) -> Self {
        Self { weight, wall_period_ns: profiler.wall_period_ns() }
    }

    #[inline(always)]
    pub fn read(
        &self,
        schema: &Schema,
        of: &Type,
        body: Cursor<'_>,
        clock: &Clock,
        wants_times: bool,
    ) -> Decoded<Sample> {
        let roles = [Role::Time, Role::Stack, Role::Thread, Role::State, Role::Subject];
        let [start, trace, context @ ..] = schema.pick(of, roles, &mut { body })?;
        let mut sample = Sample {
            weight: 1,
            time: if wants_times {
                Time::At(clock.instant_ns(start.number()))
            } else {
                Time::Unknown
            },
            is_batch: false,
            ticks: [start.number(); 2],
            trace,
            method: Value::Absent,
            context,
        };
        if !matches!(self.weight, Weight::One | Weight::Throwable) {
            self.weigh(&mut sample, schema, of, body, clock)?;
        }
        Ok(sample)
    }

    /// It is a second pass over the fields, so that plain samples do not pay for these.
    fn weigh(
        &self,
        sample: &mut Sample,
        schema: &Schema,
        of: &Type,
        mut body: Cursor<'_>,
        clock: &Clock,
    ) -> Decoded<()> {
        let unreadable = body.fault("a weight is negative or missing");
        let roles = [Role::Weight, Role::Duration, Role::Scale, Role::Method];
        let [stated, duration, scale, method] = schema.pick(of, roles, &mut body)?;
        let number = |value: Value| matches!(value, Value::Number(_)).then(|| value.number());
        let length_ns = number(duration).map(|ticks| clock.length_ns(ticks));
        let weight = match self.weight {
            Weight::One | Weight::Throwable => Some(1),
            Weight::Amount(_) | Weight::Batch => number(stated),
            Weight::Scale => scaled(1, scale),
            Weight::Scaled(_) | Weight::Census => number(stated).and_then(|it| scaled(it, scale)),
            Weight::Ticks(_) => number(stated).map(|ticks| clock.length_ns(ticks)),
            // Datadog samples events that last, too.
            Weight::Duration | Weight::Nested | Weight::Call => match scale {
                Value::Float(_) if of.name.starts_with("datadog.") => {
                    length_ns.and_then(|it| scaled(it, scale))
                }
                _ => length_ns,
            },
        };
        let weight = weight.and_then(|it| u64::try_from(it).ok()).ok_or(unreadable)?;
        (sample.weight, sample.method) = (weight, method);
        sample.ticks[1] = sample.ticks[0].saturating_add(duration.number());
        let Time::At(start_ns) = sample.time else { return Ok(()) };
        if self.weight.is_duration() {
            sample.time = Time::During(start_ns..start_ns.saturating_add(length_ns.unwrap_or(0)));
        } else if self.weight == Weight::Batch && weight > 1 {
            // Early versions do not say how long a batch lasts.
            let by_period = (weight - 1).saturating_mul(self.wall_period_ns);
            let length_ns = length_ns.map_or(by_period, |it| it.max(0).cast_unsigned());
            let end_ns = start_ns.saturating_add_unsigned(length_ns).saturating_add(1);
            if end_ns.abs_diff(start_ns) > 1 {
                (sample.time, sample.is_batch) = (Time::During(start_ns..end_ns), true);
            }
        }
        Ok(())
    }
}
