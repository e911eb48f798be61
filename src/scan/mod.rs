//! Tokenisers of byte slices. They know no profiler, and nothing else of this crate.

pub(crate) mod bytes;
pub(crate) mod chatter;
pub(crate) mod csv;
#[cfg(feature = "json")]
pub(crate) mod json;
#[cfg(feature = "json")]
pub(crate) mod json_object;
pub(crate) mod marks;
pub(crate) mod number;
pub(crate) mod pattern;
pub(crate) mod vector;
pub(crate) mod xml;

/// For the crate's property tests: the same cases on every run, and no files left behind.
#[cfg(test)]
pub(crate) fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
