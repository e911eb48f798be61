//! perf's text and its recordings, and what they share so that both fold to the same stacks.

mod event_names;
mod events;
mod names;
mod off_cpu;
mod options;
pub mod perf;
#[cfg(feature = "perf-data")]
pub mod perf_data;
