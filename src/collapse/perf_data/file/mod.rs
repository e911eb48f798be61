//! The container: a header, and records that the kernel and `perf record` wrote.

mod attribute;
mod description;
mod fields;
mod header;
mod sample;
mod side_band;
mod sorter;
mod stream;
mod tape;

pub(super) use description::{BuildId, Description};
pub(super) use header::{PIPE_HEADER_BYTES, is_big_endian, is_pipe, read_header};
pub(super) use sample::{Mode, Sample};
pub(super) use side_band::{Identity, Mapped, SideBand};
pub(super) use stream::Stream;
pub(super) use tape::Record;

use crate::diagnostics::Error;

/// The types of record that matter here.
pub(super) mod kind {
    pub const MMAP: u32 = 1;
    pub const LOST: u32 = 2;
    pub const COMM: u32 = 3;
    pub const EXIT: u32 = 4;
    pub const FORK: u32 = 7;
    pub const SAMPLE: u32 = 9;
    pub const MMAP2: u32 = 10;
    pub const LOST_SAMPLES: u32 = 13;
    pub const KSYMBOL: u32 = 17;
    pub const DEFERRED_CHAIN: u32 = 22;
    /// From here on, records are perf's own and have no time.
    pub const ATTRIBUTE: u32 = 64;
    pub const TRACING_DATA: u32 = 66;
    pub const BUILD_ID: u32 = 67;
    pub const FINISHED_ROUND: u32 = 68;
    pub const TRACE_INFO: u32 = 70;
    pub const TRACE: u32 = 71;
    pub const EVENT_UPDATE: u32 = 78;
    pub const FEATURE: u32 = 80;
    pub const COMPRESSED: u32 = 81;
    pub const COMPRESSED_ALIGNED: u32 = 83;
    /// No type will be this high for a long time, so more means damage.
    pub const HIGHEST: u32 = 255;
}

/// For a recording that perf itself may be able to read.
pub(super) fn refusal(cause: impl std::fmt::Display) -> Error {
    Error::malformed(format!("{cause}; fold the output of `perf script -i FILE`"))
}

fn hardware_trace() -> Error {
    refusal("a hardware trace, such as Intel PT, is not supported")
}
