//! What a weight counts.

use std::fmt;

/// A count keeps as many decimals as fit in this many digits of its total.
pub(crate) const MOST_DECIMALS: u32 = 18;

/// What a weight counts. Weights with different units are added only if one converts to the other.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unit {
    /// The input does not say, as in folded text.
    #[default]
    Unknown,
    /// Samples taken by a profiler.
    Samples,
    /// Calls of a function.
    Calls,
    /// Bytes.
    Bytes,
    /// Nanoseconds.
    Nanoseconds,
    /// Microseconds.
    Microseconds,
    /// Milliseconds.
    Milliseconds,
    /// Thousandths of the whole run.
    Permille,
    /// A count of something else, such as `cycles` or `ticks`.
    Count(String),
    /// Tenths, hundredths or the like of another unit, for counts that have decimals.
    Fraction(Box<Fraction>),
}

/// A power of ten below a unit. Its name is such as `1e-2 samples`, or `1e-2` if that unit is unknown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fraction {
    whole: Unit,
    decimals: u32,
    name: String,
}

impl Unit {
    /// The unit that [`Unit::name`] calls `name`.
    pub fn named(name: &str) -> Self {
        use Unit::*;
        let (power, whole) = name.split_once(' ').unwrap_or((name, Unknown.name()));
        if let Some(decimals @ 1..=MOST_DECIMALS) =
            power.strip_prefix("1e-").and_then(|it| it.parse().ok())
            && !whole.starts_with("1e-")
        {
            return Self::scaled(&Self::named(whole), -(decimals as i32));
        }
        [Unknown, Samples, Calls, Bytes, Nanoseconds, Microseconds, Milliseconds, Permille]
            .into_iter()
            .find(|unit| unit.name() == name)
            .unwrap_or_else(|| Count(name.to_owned()))
    }

    /// The unit's name in messages, such as `nanoseconds`.
    pub fn name(&self) -> &str {
        match self {
            Self::Unknown => "unknown",
            Self::Samples => "samples",
            Self::Calls => "calls",
            Self::Bytes => "bytes",
            Self::Nanoseconds => "nanoseconds",
            Self::Microseconds => "microseconds",
            Self::Milliseconds => "milliseconds",
            Self::Permille => "permille",
            Self::Count(name) => name,
            Self::Fraction(fraction) => &fraction.name,
        }
    }

    /// How many of a weight's last digits come after the decimal point.
    pub fn decimals(&self) -> u32 {
        self.base().1.min(0).unsigned_abs()
    }

    /// It is the first times 10 to the power of the second.
    pub(crate) fn base(&self) -> (&Self, i32) {
        match self {
            Self::Microseconds => (&Self::Nanoseconds, 3),
            Self::Milliseconds => (&Self::Nanoseconds, 6),
            Self::Fraction(fraction) => (&fraction.whole, -(fraction.decimals as i32)),
            _ => (self, 0),
        }
    }

    /// The reverse of `base`.
    pub(crate) fn scaled(base: &Self, power: i32) -> Self {
        let name = match (base, power) {
            (Self::Nanoseconds, 3) => return Self::Microseconds,
            (Self::Nanoseconds, 6) => return Self::Milliseconds,
            (_, 0..) => return base.clone(),
            (Self::Unknown, _) => format!("1e{power}"),
            _ => format!("1e{power} {base}"),
        };
        Self::Fraction(Box::new(Fraction {
            whole: base.clone(),
            decimals: power.unsigned_abs(),
            name,
        }))
    }

    /// Another base, with as many decimals.
    pub(crate) fn with_base(&self, base: &Self) -> Self {
        Self::scaled(base, self.base().1.min(0))
    }

    /// As `scaled`, but with fewer decimals if the total, in that unit, would have too many digits.
    pub(crate) fn finest(base: &Self, power: i32, total_in: impl Fn(&Self) -> Option<u64>) -> Self {
        let fits =
            |unit: &Self| total_in(unit).is_some_and(|total| total <= 10u64.pow(MOST_DECIMALS));
        let mut fractions = (power..0).map(|power| Self::scaled(base, power));
        fractions.find(fits).unwrap_or_else(|| Self::scaled(base, power.max(0)))
    }

    /// An amount of this unit in another with the same base, to the nearest whole.
    pub(crate) fn convert(&self, amount: i128, to: &Self) -> i128 {
        let power = self.base().1 - to.base().1;
        let factor = 10i128.pow(power.unsigned_abs());
        match power {
            0.. => amount.saturating_mul(factor),
            _ => amount.saturating_add(factor / 2).div_euclid(factor),
        }
    }

    /// What a user's word for a unit means: so many of that unit. Times become nanoseconds, and sizes bytes.
    pub(crate) fn parse(word: &str) -> (Self, i64) {
        match (nanoseconds_per(word.as_bytes()), bytes_per(word)) {
            (Some(factor), _) => (Self::Nanoseconds, factor),
            (_, Some(factor)) => (Self::Bytes, factor),
            _ => (Self::named(word), 1),
        }
    }

    /// How many nanoseconds one of this unit is, if it is a time.
    pub(crate) fn nanoseconds(&self) -> Option<u64> {
        match self {
            Self::Nanoseconds => Some(1),
            Self::Microseconds => Some(1000),
            Self::Milliseconds => Some(1_000_000),
            _ => None,
        }
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// For a unit of time, in any of the spellings that pprof takes.
pub(crate) fn nanoseconds_per(unit: &[u8]) -> Option<i64> {
    match &*String::from_utf8_lossy(unit).to_lowercase() {
        "ns" | "nanosecond" | "nanoseconds" => Some(1),
        "us" | "µs" | "μs" | "microsecond" | "microseconds" => Some(1000),
        "ms" | "millisecond" | "milliseconds" => Some(1_000_000),
        "s" | "sec" | "second" | "seconds" => Some(1_000_000_000),
        "minute" | "minutes" => Some(60_000_000_000),
        "hr" | "hrs" | "hour" | "hours" => Some(3_600_000_000_000),
        _ => None,
    }
}

/// For a unit of size. As in pprof, a kilobyte is 1024 bytes.
fn bytes_per(unit: &str) -> Option<i64> {
    match unit.to_lowercase().trim_end_matches('s') {
        "b" | "byte" => Some(1),
        "kb" | "kbyte" | "kilobyte" => Some(1 << 10),
        "mb" | "mbyte" | "megabyte" => Some(1 << 20),
        "gb" | "gbyte" | "gigabyte" => Some(1 << 30),
        "tb" | "tbyte" | "terabyte" => Some(1 << 40),
        _ => None,
    }
}
