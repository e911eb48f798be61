//! Tidying and demangling of symbols.

pub(crate) mod function;
#[cfg(feature = "perf-data")]
mod gnu_style;
pub(crate) mod mangled;
pub(crate) mod path;
#[cfg(feature = "perf-data")]
pub(crate) mod spelling;
pub(crate) mod symbol;
