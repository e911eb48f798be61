//! Whether a limit on the rate of an event type may have dropped some of its events.
//!
//! The JVM shares a rate out among short windows, and does not say what it drops. But it drops
//! nothing until one window has had its full share, and the recording shows that.

use ahash::HashMap;

use crate::recording::jfr::chunks::Chunk;
use crate::recording::jfr::contents::events_of;
use crate::recording::jfr::schema::{Role, Schema, Type};

const SECOND_NS: u64 = 1_000_000_000;
const WINDOWS_PER_SECOND: u64 = 5;
/// With fewer events a second, a window is the rate's whole period.
const LEAST_DIVIDED_RATE: u64 = 10;

/// So many events in one window.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Limit {
    events: u64,
    window_ns: u64,
}

impl Limit {
    pub fn of_rate(events: u64, period_ns: u64) -> Self {
        let per_second = u128::from(events) * u128::from(SECOND_NS) / u128::from(period_ns);
        match u64::try_from(per_second).unwrap_or(u64::MAX) {
            ..LEAST_DIVIDED_RATE => Self { events, window_ns: period_ns },
            rate => Self {
                events: rate / WINDOWS_PER_SECOND,
                window_ns: SECOND_NS / WINDOWS_PER_SECOND,
            },
        }
    }

    pub fn is_zero(self) -> bool {
        self.events == 0
    }
}

#[derive(Default)]
pub(super) struct Throttles {
    /// When the last events of each type ended, since a window can span chunks.
    ends_ns: HashMap<String, Vec<i64>>,
}

impl Throttles {
    pub fn reaches(&mut self, limit: Limit, chunk: &Chunk<'_>, schema: &Schema, of: &Type) -> bool {
        let ends_ns = self.ends_ns.entry(of.name.clone()).or_default();
        ends_ns.extend(events_of(chunk, schema, of).filter_map(|mut body| {
            let [start, duration] =
                schema.pick(of, [Role::Time, Role::Duration], &mut body).ok()?;
            Some(chunk.clock.instant_ns(start.number().saturating_add(duration.number())))
        }));
        ends_ns.sort_unstable();
        // A window opens a little after the event that starts it has ended.
        let window_ns = limit.window_ns + limit.window_ns / 10;
        let share = usize::try_from(limit.events.max(1)).unwrap_or(usize::MAX);
        let is_reached =
            ends_ns.windows(share).any(|it| it[share - 1].abs_diff(it[0]) <= window_ns);
        let last_ns = ends_ns.last().copied().unwrap_or(0);
        ends_ns.retain(|&ns| !is_reached && last_ns.abs_diff(ns) <= window_ns);
        is_reached
    }
}
