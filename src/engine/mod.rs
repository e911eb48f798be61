//! What a format is, and running one over chunks and files on threads.
//!
//! One thread is the reference: any number gives the same stacks and the same warnings.

mod chunks;
mod description;
mod files;
mod format;
mod threads;

pub(crate) use chunks::{Shard, parse_in_shards};
pub use description::{Flag, FormatInfo};
pub(crate) use description::{Settings, Trait};
pub(crate) use files::read_sources;
pub(crate) use format::finish_input;
pub use format::{Format, Verdict};
pub use threads::DEFAULT_NTHREADS;
