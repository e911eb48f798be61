//! perf's file, the processes and mappings that it describes, unwinding, and symbols.

pub(crate) mod file;
pub(crate) mod machine;
pub(crate) mod memory;
mod modules;
pub(crate) mod recording_time;
pub(crate) mod symbols;
pub(crate) mod unwind;
