//! Everything that is written from a profile: other tools' formats, tables and pictures.

#[cfg(any(feature = "json", feature = "pprof"))]
pub mod export;
pub mod report;
