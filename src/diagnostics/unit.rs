//! What a weight counts.

use std::fmt;

/// What a weight counts. Weights with two different known units are never added.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unit {
    /// The input does not say, as in folded text. It can be added to any other unit.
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
}

impl Unit {
    /// The unit that [`Unit::name`] calls `name`.
    pub fn named(name: &str) -> Self {
        use Unit::*;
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
#[cfg(any(feature = "json", feature = "pprof"))]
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
#[cfg(feature = "pprof")]
pub(crate) fn bytes_per(unit: &str) -> Option<i64> {
    match unit.to_lowercase().trim_end_matches('s') {
        "b" | "byte" => Some(1),
        "kb" | "kbyte" | "kilobyte" => Some(1 << 10),
        "mb" | "mbyte" | "megabyte" => Some(1 << 20),
        "gb" | "gbyte" | "gigabyte" => Some(1 << 30),
        "tb" | "tbyte" | "terabyte" => Some(1 << 40),
        _ => None,
    }
}
