//! Threads that share a list of inputs.

use std::thread;

/// Less than this, in all, is not worth a thread.
const SMALL_BYTES: u64 = 1 << 20;
/// What it costs to open and detect a file, as bytes of parsing.
const BYTES_PER_FILE: u64 = 16 << 10;

/// How many threads to use for `files` inputs. `bytes` tells their size, if that is known.
pub(crate) fn count(most: usize, files: usize, bytes: impl FnOnce() -> Option<u64>) -> usize {
    let is_large = |bytes| bytes + files as u64 * BYTES_PER_FILE > SMALL_BYTES;
    let can_share = files > 1 && most > 1 && (is_large(0) || bytes().is_none_or(is_large));
    if can_share { most.min(files) } else { 1 }
}

/// Runs `work` once on each thread, of which the caller's is one.
pub(crate) fn run<T: Send>(threads: usize, work: impl Fn() -> T + Sync) -> Vec<T> {
    thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, &work).ok();
        let workers: Vec<_> = (1..threads).filter_map(spawn).collect();
        let others = workers.into_iter().map(crate::engine::threads::join);
        [work()].into_iter().chain(others).collect()
    })
}
