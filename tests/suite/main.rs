//! The tests, in one program so that they link once.

mod account;
mod answers;
mod api;
mod builds;
#[cfg(feature = "cli")]
mod cli;
mod conformance;
mod context;
mod core_formats;
mod growth;
mod inferno_library;
mod input;
#[cfg(all(feature = "json", feature = "pprof"))]
mod interchange;
mod invariants;
mod layout;
mod metrics;
mod mutations;
mod occurrences;
mod own_formats;
mod parts;
mod released_api;
mod released_files;
mod sampled_formats;
mod spreadsheets;
mod support;
mod surroundings;
mod threads;
mod transforms;
mod view;
