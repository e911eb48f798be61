//! What a recording says of how it was made, in `jdk.ActiveSetting` events.

use ahash::{HashMap, HashSet};

use super::events::{ACTIVE_SETTING, EVENTS};
use super::throttle::Limit;
use crate::recording::jfr::chunks::Chunk;
use crate::recording::jfr::constants::Constants;
use crate::recording::jfr::contents::records;
use crate::recording::jfr::schema::{Role, Type};

const NANOSECONDS_PER: [(&str, u64); 7] = [
    ("ns", 1),
    ("us", 1000),
    ("ms", 1_000_000),
    ("s", 1_000_000_000),
    ("m", 60_000_000_000),
    ("h", 3_600_000_000_000),
    ("d", 86_400_000_000_000),
];
/// The JVM's sampler counts in whole milliseconds.
const SHORTEST_PERIOD_NS: u64 = 1_000_000;
const DEFAULT_WALL_PERIOD_NS: u64 = 50_000_000;
/// How much longer than their chunk the texts of its settings may be.
const MOST_TEXT_BYTES: usize = 1 << 20;

/// A setting holds until a later chunk changes it.
#[derive(Default)]
pub(super) struct Settings {
    /// For each of `EVENTS`.
    pub periods_ns: [Option<u64>; EVENTS.len()],
    /// The names of the types that were enabled at any time.
    pub enabled: HashSet<String>,
    /// By the name of a type, with the offset of the chunk that set it; `None` if it is off.
    limits: HashMap<String, (Option<Limit>, u64)>,
    pub profiler: Profiler,
}

/// async-profiler's options, which only its first chunk has.
#[derive(Clone, Copy, Default)]
pub(super) struct Profiler {
    /// `event=wall`.
    pub samples_wall_clock: bool,
    interval_ns: u64,
    wall_ns: Option<u64>,
}

impl Profiler {
    pub fn wall_period_ns(&self) -> u64 {
        match self.wall_ns.unwrap_or(self.interval_ns) {
            0 => DEFAULT_WALL_PERIOD_NS,
            period_ns => period_ns,
        }
    }

    fn set(&mut self, name: &[u8], value: &[u8]) {
        let number = str::from_utf8(value).ok().and_then(|it| it.parse().ok());
        match (name, number) {
            (b"event", _) => self.samples_wall_clock = value == b"wall",
            (b"interval", Some(ns)) => self.interval_ns = ns,
            (b"wall", Some(ns)) => self.wall_ns = Some(ns),

            _ => {}
        }
    }
}

fn nanoseconds_per(unit: &str) -> Option<u64> {
    NANOSECONDS_PER.iter().find(|it| it.0 == unit.trim()).map(|it| it.1)
}

/// Reads `300/s`. Anything else, such as `off`, is no limit.
fn parse_limit(text: &[u8]) -> Option<Limit> {
    let (count, unit) = str::from_utf8(text).ok()?.split_once('/')?;
    Some(Limit::of_rate(count.trim().parse().ok()?, nanoseconds_per(unit)?))
}

/// Reads `20 ms`. Words such as `everyChunk` are no period.
fn parse_period(text: &[u8]) -> Option<u64> {
    let text = str::from_utf8(text).ok()?;
    let (number, unit) = text.split_at(text.find(|it: char| !it.is_ascii_digit())?);
    let period_ns = number.parse::<u64>().ok()?.checked_mul(nanoseconds_per(unit)?)?;
    (period_ns > 0).then_some(period_ns.max(SHORTEST_PERIOD_NS))
}

impl Settings {
    pub fn limit_of(&self, of: &Type) -> Option<Limit> {
        let default = || parse_limit(of.default_throttle.as_bytes());
        self.limits.get(&of.name).map_or_else(default, |it| it.0)
    }

    /// Whether a type may record nothing at all.
    pub fn is_silenced(&self, name: &str) -> bool {
        self.limits.get(name).is_some_and(|it| it.0.is_some_and(Limit::is_zero))
    }

    pub fn read(&mut self, chunk: &Chunk<'_>, constants: &Constants<'_>) {
        let (schema, mut name, mut value) = (constants.schema, Vec::new(), Vec::new());
        let mut text_bytes = 0;
        for (type_id, mut body) in records(chunk) {
            let Some(of) = schema.get(type_id) else { continue };
            if of.event.is_none_or(|event| event.number != ACTIVE_SETTING) {
                continue;
            }
            let Ok(fields) = schema.pick(of, [Role::Id, Role::Name, Role::Setting], &mut body)
            else {
                continue;
            };
            for (field, text) in [(fields[1], &mut name), (fields[2], &mut value)] {
                text.clear();
                constants.append_name(field, text);
                text_bytes += text.len();
            }
            // Any number of events could refer to one long string.
            if text_bytes > chunk.bytes.len() + MOST_TEXT_BYTES {
                return;
            }
            self.profiler.set(&name, &value);
            if let Some(subject) = schema.get(fields[0].number().cast_unsigned()) {
                self.set(subject, &name, &value, chunk.offset);
            }
        }
    }

    fn set(&mut self, of: &Type, name: &[u8], value: &[u8], chunk: u64) {
        match (name, of.event) {
            (b"period", Some(event)) => {
                let period_ns = &mut self.periods_ns[event.number];
                *period_ns = parse_period(value).or(*period_ns);
            }
            (b"enabled", _) if value == b"true" && !self.enabled.contains(&of.name) => {
                self.enabled.insert(of.name.clone());
            }
            (b"throttle", _) => match self.limits.get_mut(&of.name) {
                // A limit that was lifted within a chunk has held for a part of it.
                Some((Some(old), set_in)) if *set_in == chunk => {
                    *old = parse_limit(value).map_or(*old, |new| new.min(*old));
                }
                Some(limit) => *limit = (parse_limit(value), chunk),
                None => _ = self.limits.insert(of.name.clone(), (parse_limit(value), chunk)),
            },
            _ => {}
        }
    }
}
