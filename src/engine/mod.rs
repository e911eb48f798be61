//! What a format is, and running one over blocks and files on threads.
//!
//! One thread is the reference: any number gives the same stacks and the same warnings.

mod description;
mod files;
mod format;
mod ordered;
mod render;
mod shards;
mod stitch;
mod threads;

pub use description::{Flag, FormatInfo};
pub(crate) use description::{Settings, Trait};
pub(crate) use files::read_sources;
pub(crate) use format::finish_input;
pub use format::{Format, Verdict};
#[cfg(feature = "perf-data")]
pub(crate) use ordered::{Foreman, Worker, work_in_order};
pub(crate) use shards::{Shard, parse_in_shards};
pub(crate) use stitch::{Digest, Run, Scout, Stitch, parse_in_blocks};
pub use threads::DEFAULT_NTHREADS;
