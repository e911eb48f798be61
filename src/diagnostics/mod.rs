//! Errors, warnings and limits, and how they show input and state amounts.

mod account;
mod error;
pub(crate) mod limits;
mod notes;
mod passed_over;
pub(crate) mod quote;
mod unit;

pub use account::Account;

pub use error::{Error, ErrorKind, Result};
pub use limits::Limit;
pub use notes::{Notes, Warning, WarningKind};
pub(crate) use passed_over::Judge;
pub(crate) use unit::MOST_DECIMALS;
#[cfg(feature = "json")]
pub(crate) use unit::nanoseconds_per;
pub use unit::{Fraction, Unit};

/// Fractions of a unit are summed in millionths.
#[cfg(feature = "json")]
pub(crate) const MILLIONTHS: u64 = 1_000_000;
