//! What a recording says of how it was made, in `jdk.ActiveSetting` events.

use super::events::{ACTIVE_SETTING, EVENTS};
use crate::recording::jfr::chunks::Chunk;
use crate::recording::jfr::constants::Constants;
use crate::recording::jfr::contents::records;
use crate::recording::jfr::schema::Role;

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
/// How much longer than their chunk the texts of its settings may be.
const MOST_TEXT_BYTES: usize = 1 << 20;

/// A setting holds until a later chunk changes it.
#[derive(Default)]
pub(super) struct Settings {
    /// For each of `EVENTS`.
    pub periods_ns: [Option<u64>; EVENTS.len()],
    pub was_enabled: [bool; EVENTS.len()],
    /// This chunk is async-profiler's, with `event=wall`.
    pub samples_wall_clock: bool,
}

/// Reads `20 ms`. Words such as `everyChunk` are no period.
fn parse_period(text: &[u8]) -> Option<u64> {
    let text = str::from_utf8(text).ok()?;
    let (number, unit) = text.split_at(text.find(|it: char| !it.is_ascii_digit())?);
    let (_, each) = NANOSECONDS_PER.iter().find(|it| it.0 == unit.trim())?;
    let period_ns = number.parse::<u64>().ok()?.checked_mul(*each)?;
    (period_ns > 0).then_some(period_ns.max(SHORTEST_PERIOD_NS))
}

impl Settings {
    pub fn read(&mut self, chunk: &Chunk<'_>, constants: &Constants<'_>) {
        let (schema, mut name, mut value) = (constants.schema, Vec::new(), Vec::new());
        let number_of = |type_id| Some(schema.get(type_id)?.event?.number);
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
            match (number_of(fields[0].number().cast_unsigned()), &name[..]) {
                (Some(event), b"period") => {
                    self.periods_ns[event] = parse_period(&value).or(self.periods_ns[event]);
                }
                (Some(event), b"enabled") => self.was_enabled[event] |= value == b"true",
                (_, b"event") => self.samples_wall_clock = value == b"wall",
                _ => {}
            }
        }
    }
}
