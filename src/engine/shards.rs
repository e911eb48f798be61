//! Formats whose records stand alone. Each worker is a whole parser with a tree of its own.

use std::ops::Range;

use super::blocks::{BlockReader, BlockWorker, Lines, read_in_blocks};
use super::builder::Builder;
use crate::diagnostics::{Error, Notes, Result};
use crate::input::{Block, Input};

/// A parser whose input can be cut between records.
pub(crate) trait Shard: Send + Sized {
    /// The length of the longest prefix of whole lines after which no record is open, whatever came
    /// before them.
    fn last_boundary(lines: &[u8]) -> Option<usize>;

    /// Reads until the input ends or pauses.
    fn parse(&mut self, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()>;

    /// Closes the last record, at a boundary. Lines may be numbered anew after this.
    fn end_record(&mut self, _out: &mut Builder<'_>) -> Result<()> {
        Ok(())
    }

    /// A parser for later records; `None` until the choices that hold for the whole file are made.
    fn fork(&self) -> Option<Self>;

    /// Takes over what a fork has counted.
    fn join(&mut self, _fork: Self) -> Result<()> {
        Ok(())
    }
}

struct Fork<'a, S> {
    parser: S,
    out: Builder<'a>,
    error: Option<Error>,
}

impl<S: Shard> BlockWorker for Fork<'_, S> {
    type Task = Notes;
    /// Unless the block's run has an error: what was said of it, and the weight that it added.
    type Output = Option<(Notes, u64)>;

    fn work(
        &mut self,
        notes: Notes,
        block: &mut Block,
        lines: Range<usize>,
        output: &mut Self::Output,
        runs: &mut Vec<Lines>,
    ) {
        let Self { parser, out, error } = self;
        let text = &block.text[lines.clone()];
        // Any early boundary will do. Only whole lines are judged.
        let boundary_in = |length: usize| {
            let start = &text[..length.min(text.len())];
            S::last_boundary(&start[..memchr::memrchr(b'\n', start)? + 1])
        };
        let lengths =
            std::iter::successors(Some(64), |&length| (length < text.len()).then_some(2 * length));
        let (Some(first), Some(last), None) =
            (lengths.filter_map(boundary_in).next(), S::last_boundary(text), &error)
        else {
            return;
        };
        let (bytes, total) =
            (lines.start + first..lines.start + last.max(first), out.stacks.tree().total());
        out.notes = notes;
        let (parsed, count) = block
            .as_input(bytes.clone(), |input| (parser.parse(input, out), input.line_ahead() - 1));
        *error = parsed.and_then(|()| parser.end_record(out)).err();
        let notes = std::mem::take(&mut out.notes);
        *output = error.is_none().then(|| (notes, out.stacks.tree().total() - total));
        runs.push(Lines { bytes, count });
    }

    fn absorb(&mut self, other: Self) {
        let joined = self.parser.join(other.parser).and_then(|()| self.out.join(other.out));
        self.error = self.error.take().or(other.error).or(joined.err());
    }
}

struct Sharded<'s, S>(&'s mut S);

impl<'a, S: Shard> BlockReader<'a> for Sharded<'_, S> {
    type Worker = Fork<'a, S>;

    fn read(&mut self, input: &mut Input<'_>, out: &mut Builder<'a>) -> Result<()> {
        self.0.parse(input, out)
    }

    fn new_worker(&self, out: &Builder<'a>) -> Option<Fork<'a, S>> {
        let parser = self.0.fork().filter(|_| out.is_clock_settled())?;
        Some(Fork { parser, out: out.fork(), error: None })
    }

    fn task(&mut self, out: &Builder<'a>) -> Option<Notes> {
        Some(out.notes.fork())
    }

    /// A run is refused only if it has an error, which the calling thread then meets at its true line.
    fn add_run(
        &mut self,
        output: &mut Option<(Notes, u64)>,
        _: usize,
        _: &[u8],
        line: u64,
        out: &mut Builder<'a>,
    ) -> Result<bool> {
        let Some((mut notes, weight)) = output.take() else { return Ok(false) };
        self.0.end_record(out)?;
        if !out.reserve(weight) {
            return Ok(false);
        }
        notes.shift_lines(line - 1);
        out.notes.interleave(notes);
        Ok(true)
    }
}

pub(crate) fn parse_in_shards<S: Shard>(
    parser: &mut S,
    input: &mut Input<'_>,
    out: &mut Builder<'_>,
) -> Result<()> {
    if out.request().nthreads <= 1 {
        return parser.parse(input, out);
    }
    let forks = read_in_blocks(&mut Sharded(parser), input, out)?;
    out.release_reserved()?;
    let Some(forks) = forks else { return Ok(()) };
    forks.error.map_or(Ok(()), Err)?;
    parser.join(forks.parser)?;
    out.join(forks.out)
}
