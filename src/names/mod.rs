//! Tidying and demangling of symbols.

#[cfg(feature = "perf-data")]
mod gnu_style;
pub(crate) mod mangled;
#[cfg(feature = "perf-data")]
pub(crate) mod spelling;
pub(crate) mod symbol;
