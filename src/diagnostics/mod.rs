//! Errors, warnings and limits, and how they show input and state amounts.

mod account;
mod error;
pub(crate) mod limits;
mod notes;
mod passed_over;
pub(crate) mod quote;
mod unit;
mod worth;

pub use account::Account;
pub(crate) use account::MILLIONTHS;
pub use error::{Error, ErrorKind, Result};
pub use limits::Limit;
pub use notes::{Notes, Warning, WarningKind};
pub use unit::Unit;
pub(crate) use worth::Worth;
