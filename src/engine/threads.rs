//! How many threads to use, and waiting for one.

use std::sync::LazyLock;
use std::thread::ScopedJoinHandle;

/// The number of threads that `Options` ask for by default: the available cores.
pub static DEFAULT_NTHREADS: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

/// Building or writing a tree is about a fifth serial, so further threads would add only their buffers.
pub(super) const MOST_FOR_ONE_TREE: usize = 5;

/// Waits for a worker. A panic can only come from a user's own format, so it is passed on.
pub(crate) fn join<T>(worker: ScopedJoinHandle<'_, T>) -> T {
    worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
