//! The heading and the rows of a report.

use crate::scan::bytes::contains;
use crate::scan::number::{BadNumber, Decimal, Parsed};

/// Since GCC 8, and before.
pub(super) const HEADINGS: [&str; 2] = ["Time variable", "Execution times (seconds)"];

/// A timer that went below zero shows as 2^64 ns less a little.
const WRAPPED_MS: std::ops::Range<u64> = (1 << 63) / 1_000_000..u64::MAX / 1_000_000 + 10;

pub(super) fn is_heading(line: &[u8]) -> bool {
    let line = line.trim_ascii();
    let rest = line.strip_prefix(HEADINGS[0].as_bytes());
    rest.is_some_and(|rest| contains(rest, "wall")) || line == HEADINGS[1].as_bytes()
}

pub(super) struct Values {
    /// In the order of the format's metrics.
    pub by_metric: [u64; 4],
    pub has_user_and_system: bool,
    /// Its times then mean nothing.
    pub has_wrapped: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Phase,
    Pass,
    /// Its time is also in other passes.
    Overlapping,
    Total,
}

impl Kind {
    #[inline]
    pub fn of(name: &[u8]) -> Self {
        match name {
            b"TOTAL" => Self::Total,
            [b'|' | b'`', ..] => Self::Overlapping,
            // These run around other passes, though GCC gives them no `|`.
            b"callgraph functions expansion"
            | b"callgraph ipa passes"
            | b"module import"
            | b"module export"
            | b"module mapper" => Self::Overlapping,
            _ if name.starts_with(b"phase ") => Self::Phase,
            _ => Self::Pass,
        }
    }
}

/// The name, and the cells after its colon.
#[inline]
pub(super) fn split(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let colon = memchr::memrchr(b':', line)?;
    let (name, cells) = (line[..colon].trim_ascii(), &line[colon + 1..]);
    let is_row =
        !name.is_empty() && (cells.contains(&b'%') || (name == b"TOTAL" && cells.contains(&b'.')));
    is_row.then_some((name, cells))
}

/// The next number, and what follows it. Shares and words are passed over.
#[inline(always)]
fn next_number(mut cells: &[u8]) -> Parsed<(Decimal, &[u8])> {
    loop {
        cells = cells.trim_ascii_start();
        cells = match cells {
            [b'(', rest @ ..] => {
                &rest[rest.iter().position(|&it| it == b')').ok_or(BadNumber::Junk)? + 1..]
            }
            [b'u', b's', b'r', rest @ ..]
            | [b's', b'y', b's', rest @ ..]
            | [b'w', b'a', b'l', b'l', rest @ ..] => rest,
            _ => return Decimal::parse(cells).ok_or(BadNumber::Junk),
        };
    }
}

/// A row has user, system and wall time, or only one time: from GCC 15 on, and on MinGW, whose
/// heading still names three.
#[inline]
pub(super) fn values(mut cells: &[u8]) -> Parsed<Values> {
    let (mut times, mut count, mut has_wrapped) = ([0; 3], 0, false);
    let (size, unit) = loop {
        let (number, rest) = next_number(cells)?;
        let before = &cells[..cells.len() - rest.len()];
        if !before.iter().rev().take_while(|it| !b" )".contains(it)).any(|it| b".,".contains(it)) {
            break (number, rest);
        }
        has_wrapped |= WRAPPED_MS.contains(&number.shifted(3)?);
        *times.get_mut(count).ok_or(BadNumber::Junk)? =
            if has_wrapped { 0 } else { number.shifted(9)? };
        (count, cells) = (count + 1, rest);
    };
    let [wall, user, system] = match (count, times) {
        (1, [wall, ..]) => [wall, 0, 0],
        (3, [user, system, wall]) => [wall, user, system],
        _ => return Err(BadNumber::Junk),
    };
    let bytes = size.times(match unit.trim_ascii_start() {
        [b'k', ..] => 1 << 10,
        [b'M', ..] => 1 << 20,
        [b'G', ..] => 1 << 30,
        [b'(', ..] | [] => 1,
        _ => return Err(BadNumber::Junk),
    })?;
    Ok(Values {
        by_metric: [wall, user, system, bytes],
        has_user_and_system: count == 3,
        has_wrapped,
    })
}
