//! V8's profiles. That of the CPU is a file of its own, and is also embedded in Chrome traces.

pub mod cpuprofile;
pub mod heapprofile;
mod lines;
pub(super) mod profile;
mod read;
