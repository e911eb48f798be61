//! One large input on several threads.
//!
//! The calling thread reads, since a reader need not be `Send`, and queues chunks for the workers.
//! When the queue is full it parses the chunk itself, so `n` threads keep `n` cores busy.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use crossbeam_channel::{Receiver, Sender, TrySendError};

use crate::diagnostics::Result;
use crate::input::{Chunk, Input};
use crate::model::Profile;

/// The calling thread takes these first chunks alone, so that a small input starts no thread.
const UNSHARED_CHUNKS: usize = 8;
/// Few, so that their buffers stay in the cache.
const QUEUED_CHUNKS_PER_WORKER: usize = 3;

/// A parser whose input can be cut between records.
pub(crate) trait Shard: Send + Sized {
    /// The length of the longest prefix after which no record is open.
    fn last_boundary(text: &[u8]) -> Option<usize>;

    /// Reads to the end of `input`, which is the whole or one of its chunks.
    fn parse(&mut self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()>;

    /// A parser for later chunks; `None` until the choices that hold for the whole file are made.
    fn fork(&self) -> Option<Self>;

    /// Takes over what a fork has counted.
    fn join(&mut self, _fork: Self) -> Result<()> {
        Ok(())
    }
}

/// Parses a chunk, and returns its buffer to be used again.
fn parse_chunk(parser: &mut impl Shard, chunk: Chunk, profile: &mut Profile) -> Result<Vec<u8>> {
    let mut input = Input::from(chunk);
    parser.parse(&mut input, profile).map_err(|error| error.at_line(input.current_line()))?;
    profile.notes.records_skipped += input.take_notes().records_skipped;
    Ok(input.into_buffer())
}

struct Shared {
    chunks: Receiver<Chunk>,
    spare_buffers: Sender<Vec<u8>>,
    has_failed: AtomicBool,
}

fn work<S: Shard>(mut parser: S, mut profile: Profile, shared: &Shared) -> Result<(S, Profile)> {
    for chunk in &shared.chunks {
        let buffer = parse_chunk(&mut parser, chunk, &mut profile)
            .inspect_err(|_| shared.has_failed.store(true, Ordering::Relaxed))?;
        shared.spare_buffers.send(buffer).ok();
    }
    Ok((parser, profile))
}

pub(crate) fn parse_in_shards<S: Shard>(
    parser: &mut S,
    input: &mut Input<'_>,
    profile: &mut Profile,
    nthreads: usize,
) -> Result<()> {
    let most_workers = input.use_threads(nthreads) - 1;
    if most_workers == 0 {
        return parser.parse(input, profile);
    }
    let (queue, chunks) =
        crossbeam_channel::bounded(QUEUED_CHUNKS_PER_WORKER * most_workers.min(8));
    let (spare_buffers, spares) = crossbeam_channel::unbounded();
    let shared = &Shared { chunks, spare_buffers, has_failed: false.into() };

    thread::scope(|scope| {
        let mut workers = Vec::new();
        let mut distribute = || {
            let mut spare = None;
            for number in 1.. {
                let buffer = spare.take().or_else(|| spares.try_recv().ok()).unwrap_or_default();
                let Some(mut chunk) = input.next_chunk(S::last_boundary, buffer)? else { break };
                if shared.has_failed.load(Ordering::Relaxed) {
                    return Ok(());
                }
                if !workers.is_empty() {
                    let Err(TrySendError::Full(refused)) = queue.try_send(chunk) else { continue };
                    chunk = refused;
                }
                // Each worker has a tree of its own, so one starts only when the others are busy.
                if number >= UNSHARED_CHUNKS
                    && workers.len() < most_workers
                    && let Some(fork) = parser.fork()
                {
                    let part = profile.fork();
                    workers.extend(
                        thread::Builder::new().spawn_scoped(scope, || work(fork, part, shared)),
                    );
                }
                spare = Some(parse_chunk(parser, chunk, profile)?);
            }
            parser.parse(input, profile)
        };
        let own = distribute();
        drop(queue);

        let mut errors = Vec::from_iter(own.err());
        for outcome in workers.into_iter().map(super::threads::join) {
            let merged = outcome.and_then(|(fork, part)| {
                parser.join(fork)?;
                profile.join(part)
            });
            errors.extend(merged.err());
        }
        errors.into_iter().min_by_key(|error| error.line().unwrap_or(u64::MAX)).map_or(Ok(()), Err)
    })
}
