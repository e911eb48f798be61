//! One large input, in blocks on several threads.
//!
//! Workers find the runs of ordinary lines in each block. The calling thread goes through the blocks
//! in order: it adds each run, and its tolerant reader reads whatever lies between them, and any run
//! that does not fit where it stands. So nothing that a worker does changes a warning or an error.

use std::ops::Range;

use super::builder::Builder;
use super::ordered::{Scheduler, Worker, work_in_order};
use crate::diagnostics::Result;
use crate::input::{Block, Input, PlainFile};

/// Whole lines of a block.
pub(super) struct Lines {
    pub bytes: Range<usize>,
    pub count: u64,
}

pub(super) trait BlockWorker: Send + Sized {
    /// What it is told with each block.
    type Task: Send;
    /// What it makes of a block. It is used again, for the sake of its buffers.
    type Output: Default + Send;

    /// Lists the runs that it has read of `lines`, which are whole and clean.
    fn work(
        &mut self,
        task: Self::Task,
        block: &mut Block,
        lines: Range<usize>,
        output: &mut Self::Output,
        runs: &mut Vec<Lines>,
    );

    /// Takes over what another has kept.
    fn absorb(&mut self, _other: Self) {}
}

pub(super) trait BlockReader<'a> {
    type Worker: BlockWorker;

    const MOST_THREADS: usize = usize::MAX;

    /// Reads until the input ends or pauses.
    fn read(&mut self, input: &mut Input<'_>, out: &mut Builder<'a>) -> Result<()>;

    /// `None` until the choices that hold for the whole input are made, or if they allow no workers.
    fn new_worker(&self, out: &Builder<'a>) -> Option<Self::Worker>;

    /// `None` leaves the next block to `read`.
    fn task(&mut self, out: &Builder<'a>) -> Option<<Self::Worker as BlockWorker>::Task>;

    /// Adds a block's run, which starts at `line`. Returns false to have it read instead.
    fn add_run(
        &mut self,
        output: &mut <Self::Worker as BlockWorker>::Output,
        index: usize,
        text: &[u8],
        line: u64,
        out: &mut Builder<'a>,
    ) -> Result<bool>;
}

struct BlockJob<W: BlockWorker> {
    block: Block,
    /// If the block is yet to be read.
    place: Option<(PlainFile, Range<u64>)>,
    task: Option<W::Task>,
    output: W::Output,
    runs: Vec<Lines>,
}

impl<W: BlockWorker> Default for BlockJob<W> {
    fn default() -> Self {
        let (block, output, runs) = Default::default();
        Self { block, place: None, task: None, output, runs }
    }
}

/// Without a worker, a thread only fetches blocks.
struct Fetcher<W>(Option<W>);

impl<W: BlockWorker> Worker for Fetcher<W> {
    type Job = BlockJob<W>;

    fn work(&mut self, BlockJob { block, place, task, output, runs }: &mut BlockJob<W>) {
        if let Some((file, offsets)) = place.take() {
            block.read_from(&file, offsets);
        }
        if let (Some(task), Some(worker)) = (task.take(), &mut self.0)
            && let Some(lines) = block.clean_lines()
        {
            worker.work(task, block, lines, output, runs);
        }
    }

    fn absorb(&mut self, other: Self) {
        match (&mut self.0, other.0) {
            (Some(ours), Some(theirs)) => ours.absorb(theirs),
            (ours, theirs) => *ours = ours.take().or(theirs),
        }
    }
}

struct Blocks<'s, 'a, 'r, R> {
    reader: &'s mut R,
    input: &'s mut Input<'r>,
    out: &'s mut Builder<'a>,
    has_threads: bool,
    block_size: usize,
    /// Once workers read for themselves: the file, and its offsets that no job has yet.
    file: Option<(PlainFile, Range<u64>)>,
    /// Until then: the bytes of the blocks that have not ended.
    in_blocks: u64,
    has_ended: bool,
}

impl<'a, R: BlockReader<'a>> Scheduler for Blocks<'_, 'a, '_, R> {
    type Worker = Fetcher<R::Worker>;

    fn new_worker(&mut self) -> Self::Worker {
        Fetcher(self.reader.new_worker(self.out))
    }

    fn start(&mut self, job: &mut BlockJob<R::Worker>) -> bool {
        if self.has_threads && self.file.is_none() && !self.has_ended {
            self.file = self.input.rest_of_file(self.in_blocks);
        }
        match &mut self.file {
            Some((_, rest)) if rest.is_empty() => return false,
            Some((file, rest)) => {
                let end = rest.end.min(rest.start + self.block_size as u64);
                job.place = Some((file.clone(), std::mem::replace(&mut rest.start, end)..end));
            }
            None if self.has_ended => return false,
            None => {
                self.has_ended = !self.input.read_block(&mut job.block, self.block_size);
                self.in_blocks += job.block.bytes.len() as u64;
            }
        }
        job.task = self.reader.task(self.out);
        true
    }

    fn end(
        &mut self,
        BlockJob { block, output, runs, .. }: &mut BlockJob<R::Worker>,
    ) -> Result<()> {
        let Self { reader, input, out, .. } = self;
        let mut fed = block.bytes.start;
        for (index, Lines { bytes, count }) in runs.drain(..).enumerate() {
            input.feed(&block.text[fed..bytes.start]);
            reader.read(input, out)?;
            fed = bytes.start;
            if input.unread().is_empty()
                && reader.add_run(output, index, &block.text, input.line_ahead(), out)?
            {
                input.skip_lines(bytes.len(), count);
                fed = bytes.end;
            }
        }
        input.feed(&block.text[fed..block.bytes.end]);
        reader.read(input, out)?;
        self.in_blocks = self.in_blocks.saturating_sub(block.bytes.len() as u64);
        block.error.take().map_or(Ok(()), |error| Err(error.into()))
    }
}

/// Reads to the end of the input. Returns a worker that has absorbed all others, if there were any.
pub(super) fn read_in_blocks<'a, R: BlockReader<'a>>(
    reader: &mut R,
    input: &mut Input<'_>,
    out: &mut Builder<'a>,
) -> Result<Option<R::Worker>> {
    if !input.pause()? {
        return reader.read(input, out).map(|()| None);
    }
    reader.read(input, out)?;
    let threads = out.request().nthreads.min(R::MOST_THREADS);
    let (file, has_threads) = (None, threads > 1);
    // A thread should seldom wait for its next block, and one alone keeps more in its cache.
    let block_size = input.read_size() * if has_threads { 2 } else { 1 };
    let mut blocks = Blocks {
        reader,
        input,
        out,
        has_threads,
        block_size,
        file,
        in_blocks: 0,
        has_ended: false,
    };
    let mut job = BlockJob::default();
    while blocks.new_worker().0.is_none() && blocks.start(&mut job) {
        Fetcher(None).work(&mut job);
        blocks.end(&mut job)?;
    }
    drop(job);
    let Fetcher(worker) = work_in_order(&mut blocks, threads)?;
    let offset = blocks.file.map(|(_, rest)| rest.start);
    input.resume(offset)?;
    reader.read(input, out).map(|()| worker)
}
