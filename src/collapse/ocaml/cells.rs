//! The cells of an OCaml pass profile, in either spelling.

use crate::scan::bytes::{is_digits, split_once};
use crate::scan::number::{self, BadNumber, Decimal, Parsed};

/// A cell's value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Value {
    /// It rounds to zero, or was not measured.
    Absent,
    Negative,
    Amount(u64),
}

#[inline(always)]
fn signed_decimal(cell: &[u8], scale: impl FnOnce(Decimal, &[u8]) -> Parsed) -> Parsed<Value> {
    if cell.is_empty() {
        return Ok(Value::Absent);
    }
    let magnitude = cell.strip_prefix(b"-");
    let (number, unit) = Decimal::parse(magnitude.unwrap_or(cell)).ok_or(BadNumber::Junk)?;
    let amount = scale(number, unit)?;
    Ok(if magnitude.is_some() && amount > 0 { Value::Negative } else { Value::Amount(amount) })
}

/// `0.825s`, or `0.825s (2021)` with a count of clock readings, as nanoseconds.
#[inline(always)]
pub(crate) fn time(cell: &[u8]) -> Parsed<Value> {
    // Nearly every cell has this shape.
    if let [seconds, b'.', a, b, c, b's'] = *cell
        && let Ok(ms) = number::unsigned(&[seconds, a, b, c])
    {
        return Ok(Value::Amount(ms * 1_000_000));
    }
    signed_decimal(cell, |seconds, unit| match unit {
        b"s" => seconds.shifted(9),
        [b's', b' ', b'(', readings @ .., b')'] if is_digits(readings) => seconds.shifted(9),
        _ => Err(BadNumber::Junk),
    })
}

/// The most by which printing rounded a cell of time or size, in nanoseconds or bytes.
pub(super) fn rounding_of(cell: &[u8]) -> u64 {
    let half_step = |(number, unit): (Decimal, &[u8])| {
        number.half_step().times(bytes_per(unit).unwrap_or(1_000_000_000)).ok()
    };
    Decimal::parse(cell).and_then(half_step).unwrap_or(0)
}

#[inline(always)]
fn bytes_per(unit: &[u8]) -> Parsed {
    match unit {
        b"B" => Ok(1),
        b"kB" => Ok(1 << 10),
        b"MB" => Ok(1 << 20),
        b"GB" => Ok(1 << 30),
        b"TB" => Ok(1 << 40),
        _ => Err(BadNumber::Junk),
    }
}

/// A cell such as `1.42MB`, known to be readable. It is converted only if it is the metric.
#[derive(Clone, Copy)]
pub(crate) struct Size<'a>(pub(super) &'a [u8]);

impl<'a> Size<'a> {
    pub(crate) const NONE: Self = Self(b"");

    #[inline(always)]
    pub(crate) fn parse(cell: &'a [u8]) -> Option<Self> {
        let is_usual = matches!(cell, [whole @ .., b'.', b'0'..=b'9', b'0'..=b'9', b'M', b'B'] if is_digits(whole));
        (is_usual || signed_decimal(cell, |_, unit| bytes_per(unit)).is_ok()).then_some(Self(cell))
    }

    pub(crate) fn is_present(self) -> bool {
        !self.0.is_empty()
    }

    #[inline(always)]
    pub(super) fn bytes(self) -> Parsed<Value> {
        signed_decimal(self.0, |number, unit| number.times(bytes_per(unit)?))
    }
}

pub(super) fn count(cell: &[u8]) -> Parsed<Value> {
    signed_decimal(cell, |number, _| number.times(1))
}

/// A cell such as `[reload = 5; spill = 3]`, known to be readable.
#[derive(Clone, Copy)]
pub(crate) struct Counters<'a>(&'a [u8]);

fn split_counter(entry: &[u8]) -> Option<(&[u8], &[u8])> {
    let (name, count) = split_once(entry, b'=')?;
    let (name, count) = (name.trim_ascii(), count.trim_ascii());
    (!name.is_empty() && is_digits(count.strip_prefix(b"-").unwrap_or(count)))
        .then_some((name, count))
}

impl<'a> Counters<'a> {
    pub(crate) const NONE: Self = Self(b"");

    #[inline]
    pub(crate) fn parse(cell: &'a [u8]) -> Option<Self> {
        let list = match cell {
            [] => return Some(Self::NONE),
            [b'[', list @ .., b']'] => list.trim_ascii(),
            _ => return None,
        };
        let mut entries = list.split(|&byte| byte == b';');
        (list.is_empty() || entries.all(|entry| split_counter(entry).is_some()))
            .then_some(Self(list))
    }

    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// Each name, with its count as written.
    pub fn iter(self) -> impl Iterator<Item = (&'a [u8], &'a [u8])> {
        self.0.split(|&byte| byte == b';').filter_map(split_counter)
    }
}

/// A row's measurements.
#[derive(Clone, Copy)]
pub(crate) struct Measurements<'a> {
    pub time: Value,
    /// As it is written.
    pub time_cell: &'a [u8],
    pub alloc: Size<'a>,
    pub counters: Counters<'a>,
}
