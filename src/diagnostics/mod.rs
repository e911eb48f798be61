//! Errors, warnings and limits, and how they show input and state amounts.

mod account;
mod error;
pub(crate) mod limits;
mod notes;
mod passed_over;
pub(crate) mod quote;
mod unit;
mod unit_size;

pub use account::Account;

pub use error::{Error, ErrorKind, Result};
pub use limits::Limit;
pub use notes::{Notes, Warning, WarningKind};
pub(crate) use passed_over::Judge;
pub use unit::Unit;
#[cfg(feature = "pprof")]
pub(crate) use unit::bytes_per;
#[cfg(any(feature = "json", feature = "pprof"))]
pub(crate) use unit::nanoseconds_per;
pub(crate) use unit_size::UnitSize;

/// Fractions of a unit are summed in millionths.
pub(crate) const MILLIONTHS: u64 = 1_000_000;
