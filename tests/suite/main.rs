//! The tests, in one program so that they link once.

mod api;
#[cfg(feature = "cli")]
mod cli;
mod conformance;
mod core_formats;
mod occurrences;
mod support;
