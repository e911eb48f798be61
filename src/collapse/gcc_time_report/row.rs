//! The heading and the rows of a report.

use crate::scan::bytes::contains;
use crate::scan::number::{BadNumber, Decimal, Parsed};

/// Since GCC 8, and before.
pub(super) const HEADINGS: [&str; 2] = ["Time variable", "Execution times (seconds)"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Columns {
    All,
    /// Since GCC 15.
    WallOnly,
}

impl Columns {
    pub fn of_heading(line: &[u8]) -> Option<Self> {
        let line = line.trim_ascii();
        match line.strip_prefix(HEADINGS[0].as_bytes()).filter(|rest| contains(rest, "wall")) {
            Some(rest) => Some(if contains(rest, "usr") { Self::All } else { Self::WallOnly }),
            None => (line == HEADINGS[1].as_bytes()).then_some(Self::All),
        }
    }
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
            // These two run around other passes, though GCC gives them no `|`.
            [b'|' | b'`', ..] | b"callgraph functions expansion" | b"callgraph ipa passes" => {
                Self::Overlapping
            }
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

/// In the order of the format's metrics.
#[inline]
pub(super) fn values(mut cells: &[u8], columns: Columns) -> Parsed<[u64; 4]> {
    let mut values = [0; 4];
    for &metric in if columns == Columns::All { &[1, 2, 0][..] } else { &[0] } {
        let seconds;
        (seconds, cells) = next_number(cells)?;
        values[metric] = seconds.shifted(9)?;
    }
    let (size, unit) = next_number(cells)?;
    values[3] = size.times(match unit.trim_ascii_start() {
        [b'k', ..] => 1 << 10,
        [b'M', ..] => 1 << 20,
        [b'G', ..] => 1 << 30,
        [b'(', ..] | [] => 1,
        _ => return Err(BadNumber::Junk),
    })?;
    Ok(values)
}
