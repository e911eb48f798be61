//! What a weight counts.

use std::fmt;

use super::{ErrorKind, Result};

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

    /// Becomes `other` if this is unknown. Two known units must agree.
    pub(crate) fn agree_with(&mut self, other: Self) -> Result<()> {
        if *self == Self::Unknown {
            *self = other;
        } else if other != Self::Unknown && other != *self {
            return Err(ErrorKind::UnitMismatch(self.clone(), other).into());
        }
        Ok(())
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
