//! The container: a header, and records that the kernel and `perf record` wrote.

mod attribute;
mod description;
mod fields;
mod header;
pub(crate) mod kind;
mod refusal;
mod sample;
mod side_band;
mod sorter;
mod stream;
mod tape;

pub(crate) use description::{BuildId, Description};
pub(crate) use header::{PIPE_HEADER_BYTES, is_big_endian, is_pipe, read_header};
pub(crate) use refusal::refusal;
pub(crate) use sample::{Mode, Sample};
pub(crate) use side_band::{Identity, Mapped, SideBand};
pub(crate) use stream::Stream;
pub(crate) use tape::Record;
