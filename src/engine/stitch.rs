//! One large input, quickly and on several threads.
//!
//! Scouts digest the runs of ordinary lines in each block. The calling thread goes through the
//! blocks in order: it stitches in each run, and its plain parser reads whatever lies between them,
//! and any run that does not fit where it stands. So nothing that a scout does changes a warning or
//! an error.

use std::ops::Range;

use super::ordered::{Foreman, Worker, work_in_order};
use crate::diagnostics::Result;
use crate::input::{Block, Input, PlainFile};
use crate::model::Profile;

/// Whole lines of a block, and what a scout found in them.
pub(crate) struct Run<F> {
    pub bytes: Range<usize>,
    pub lines: u64,
    pub facts: F,
}

pub(crate) struct Digest<S: Scout> {
    /// In order.
    pub runs: Vec<Run<S::Facts>>,
    pub batch: S::Batch,
}

pub(crate) trait Scout: Send + Sized {
    /// What it is told with each block.
    type Brief: Send;
    /// What it tells of each run, and of all runs of a block.
    type Facts: Send;
    type Batch: Default + Send;

    /// `lines` are whole and clean. The digest has no runs, and the batch of an earlier block.
    fn digest(
        &mut self,
        brief: Self::Brief,
        block: &mut Block,
        lines: Range<usize>,
        digest: &mut Digest<Self>,
    );

    /// Takes over what another has kept.
    fn absorb(&mut self, _other: Self) {}
}

/// A plain parser that can pause after any line.
pub(crate) trait Stitch {
    type Scout: Scout;

    /// Reads until the input ends or pauses.
    fn parse(&mut self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()>;

    /// `None` until the choices that hold for the whole input are made, or if they allow no scouts.
    fn scout(&self, profile: &Profile) -> Option<Self::Scout>;

    fn brief(&mut self, profile: &Profile) -> <Self::Scout as Scout>::Brief;

    /// Adds a run that starts at `line`, as `parse` would. Returns false to have it parsed instead.
    fn stitch(
        &mut self,
        run: Run<<Self::Scout as Scout>::Facts>,
        batch: &mut <Self::Scout as Scout>::Batch,
        text: &[u8],
        line: u64,
        profile: &mut Profile,
    ) -> Result<bool>;
}

struct Job<S: Scout> {
    block: Block,
    /// If the block is yet to be read.
    place: Option<(PlainFile, Range<u64>)>,
    brief: Option<S::Brief>,
    digest: Digest<S>,
}

impl<S: Scout> Default for Job<S> {
    fn default() -> Self {
        let digest = Digest { runs: Vec::new(), batch: S::Batch::default() };
        Self { block: Block::default(), place: None, brief: None, digest }
    }
}

struct Reader<S>(Option<S>);

impl<S: Scout> Worker for Reader<S> {
    type Job = Job<S>;

    fn work(&mut self, Job { block, place, brief, digest }: &mut Job<S>) {
        if let Some((file, offsets)) = place.take() {
            block.read_from(&file, offsets);
        }
        if let (Some(brief), Some(scout)) = (brief.take(), &mut self.0)
            && let Some(lines) = block.clean_lines()
        {
            scout.digest(brief, block, lines, digest);
        }
    }

    fn absorb(&mut self, other: Self) {
        match (&mut self.0, other.0) {
            (Some(ours), Some(theirs)) => ours.absorb(theirs),
            (ours, theirs) => *ours = ours.take().or(theirs),
        }
    }
}

struct Stitcher<'a, 'r, P> {
    parser: &'a mut P,
    input: &'a mut Input<'r>,
    profile: &'a mut Profile,
    has_threads: bool,
    block_size: usize,
    /// Once workers read for themselves: the file, and its offsets that no job has yet.
    file: Option<(PlainFile, Range<u64>)>,
    /// Until then: the bytes of the blocks that have not ended.
    in_blocks: u64,
    has_ended: bool,
}

impl<P: Stitch> Foreman for Stitcher<'_, '_, P> {
    type Worker = Reader<P::Scout>;

    fn hire(&mut self) -> Self::Worker {
        Reader(self.parser.scout(self.profile))
    }

    fn start(&mut self, job: &mut Job<P::Scout>) -> bool {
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
        job.brief = Some(self.parser.brief(self.profile));
        true
    }

    fn end(&mut self, Job { block, digest, .. }: &mut Job<P::Scout>) -> Result<()> {
        let Self { parser, input, profile, .. } = self;
        let mut fed = block.bytes.start;
        for run in digest.runs.drain(..) {
            input.feed(&block.text[fed..run.bytes.start]);
            parser.parse(input, profile)?;
            let (Range { start, end }, lines) = (run.bytes.clone(), run.lines);
            fed = start;
            if input.unread().is_empty()
                && parser.stitch(
                    run,
                    &mut digest.batch,
                    &block.text,
                    input.line_ahead(),
                    profile,
                )?
            {
                input.skip_lines(end - start, lines);
                fed = end;
            }
        }
        input.feed(&block.text[fed..block.bytes.end]);
        parser.parse(input, profile)?;
        self.in_blocks = self.in_blocks.saturating_sub(block.bytes.len() as u64);
        block.error.take().map_or(Ok(()), |error| Err(error.into()))
    }
}

/// Reads to the end of the input. Returns a scout that has absorbed all others, if there were any.
pub(crate) fn parse_in_blocks<P: Stitch>(
    parser: &mut P,
    input: &mut Input<'_>,
    profile: &mut Profile,
    nthreads: usize,
) -> Result<Option<P::Scout>> {
    let threads = input.use_threads(nthreads);
    profile.nthreads = threads;
    if !input.pause()? {
        return parser.parse(input, profile).map(|()| None);
    }
    parser.parse(input, profile)?;
    let (file, has_threads) = (None, threads > 1);
    // A thread should seldom wait for its next block, and one alone keeps more in its cache.
    let block_size = input.read_size() * if has_threads { 2 } else { 1 };
    let mut stitcher = Stitcher {
        parser,
        input,
        profile,
        has_threads,
        block_size,
        file,
        in_blocks: 0,
        has_ended: false,
    };

    let (mut job, mut alone) = (Job::default(), Reader(None));
    while stitcher.parser.scout(stitcher.profile).is_none() && stitcher.start(&mut job) {
        alone.work(&mut job);
        stitcher.end(&mut job)?;
    }
    drop(job);
    let Reader(scout) = work_in_order(&mut stitcher, threads)?;

    let offset = stitcher.file.map(|(_, rest)| rest.start);
    input.resume(offset)?;
    parser.parse(input, profile).map(|()| scout)
}
