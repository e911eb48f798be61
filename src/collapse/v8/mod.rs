//! V8's CPU profile, which is a file of its own and is also embedded in Chrome traces.

pub mod cpuprofile;
mod lines;
pub(super) mod profile;
mod read;
