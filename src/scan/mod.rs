//! Tokenisers that know no profiler.

pub(crate) mod bytes;
pub(crate) mod csv;
#[cfg(feature = "json")]
pub(crate) mod json;
pub(crate) mod number;
pub(crate) mod outline;
pub(crate) mod stream;
pub(crate) mod xml;
