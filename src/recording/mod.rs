//! The containers of binary recordings. They know nothing of stacks, metrics or requests.

#[cfg(feature = "jfr")]
pub(crate) mod jfr;
#[cfg(feature = "perf-data")]
pub(crate) mod perf;

/// The first bytes of a `perf.data`. A build that cannot read one still says what it is.
pub(crate) const PERF_MAGIC: &[u8] = b"PERFILE2";
