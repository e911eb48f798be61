//! The tests, in one program so that they link once.

mod account;
mod answers;
mod api;
mod builds;
mod call_graphs;
#[cfg(feature = "cli")]
mod cli;
mod conformance;
mod context;
mod core_formats;
#[cfg(all(feature = "cli", feature = "json", feature = "regex"))]
mod functions;
mod gate;
#[path = "../../benches/generate/mod.rs"]
mod generate;
mod growth;
mod inferno_library;
mod input;
#[cfg(all(feature = "json", feature = "pprof"))]
mod interchange;
mod invariants;
#[cfg(feature = "jfr")]
mod jfr;
mod layout;
mod metrics;
mod mutations;
mod ninja;
mod occurrences;
mod own_formats;
mod parts;
#[cfg(feature = "perf-data")]
mod perf_data;
#[cfg(feature = "perf-data")]
mod perf_records;
#[cfg(feature = "perf-data")]
mod perf_symbols;
#[cfg(all(feature = "json", feature = "gzip", feature = "zstd"))]
mod recorded;
mod released_files;
mod sampled_formats;
mod spreadsheets;
mod support;
mod surroundings;
mod threads;
mod transforms;
mod units;
mod view;
