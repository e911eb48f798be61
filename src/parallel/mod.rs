//! Threads. One thread is the reference: any number gives the same stacks and the same warnings.

mod chunks;
mod files;

use std::thread::ScopedJoinHandle;

pub(crate) use chunks::{Shard, parse_in_shards};
pub(crate) use files::read_sources;

/// A panic can only come from a user's own format, and is theirs to see.
fn join<T>(worker: ScopedJoinHandle<'_, T>) -> T {
    worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
