//! Formats whose records stand alone. Each scout is a whole parser with a tree of its own.

use std::ops::Range;

use super::stitch::{Digest, Run, Scout, Stitch, parse_in_blocks};
use crate::diagnostics::{Error, Notes, Result};
use crate::input::{Block, Input};
use crate::model::{NodeId, Profile};

/// A parser whose input can be cut between records.
pub(crate) trait Shard: Send + Sized {
    /// The length of the longest prefix of whole lines after which no record is open, whatever came
    /// before them.
    fn last_boundary(lines: &[u8]) -> Option<usize>;

    /// Reads until the input ends or pauses.
    fn parse(&mut self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()>;

    /// Closes the last record, at a boundary. Lines may be numbered anew after this.
    fn end_record(&mut self, _profile: &mut Profile) -> Result<()> {
        Ok(())
    }

    /// A parser for later records; `None` until the choices that hold for the whole file are made.
    fn fork(&self) -> Option<Self>;

    /// Takes over what a fork has counted.
    fn join(&mut self, _fork: Self) -> Result<()> {
        Ok(())
    }
}

struct Fork<S> {
    parser: S,
    profile: Profile,
    error: Option<Error>,
}

/// What a fork said of a run, and the weight that it added.
type Receipt = Option<(Notes, u64)>;

impl<S: Shard> Scout for Fork<S> {
    type Brief = Notes;
    type Facts = Receipt;
    type Batch = ();

    fn digest(
        &mut self,
        notes: Notes,
        block: &mut Block,
        lines: Range<usize>,
        digest: &mut Digest<Self>,
    ) {
        let Self { parser, profile, error } = self;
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
            (lines.start + first..lines.start + last.max(first), profile.stacks.total());
        profile.notes = notes;
        let (parsed, lines) = block.as_input(bytes.clone(), |input| {
            (parser.parse(input, profile), input.line_ahead() - 1)
        });
        *error = parsed.and_then(|()| parser.end_record(profile)).err();
        let receipt = (std::mem::take(&mut profile.notes), profile.stacks.total() - total);
        digest.runs.push(Run { bytes, lines, facts: error.is_none().then_some(receipt) });
    }

    fn absorb(&mut self, other: Self) {
        let joined = self.parser.join(other.parser).and_then(|()| self.profile.join(other.profile));
        self.error = self.error.take().or(other.error).or(joined.err());
    }
}

struct Sharded<'a, S>(&'a mut S);

impl<S: Shard> Stitch for Sharded<'_, S> {
    type Scout = Fork<S>;

    fn parse(&mut self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
        self.0.parse(input, profile)
    }

    fn scout(&self, profile: &Profile) -> Option<Fork<S>> {
        Some(Fork { parser: self.0.fork()?, profile: profile.fork(), error: None })
    }

    fn brief(&mut self, profile: &Profile) -> Notes {
        profile.notes.fork()
    }

    /// A run is refused only if it has an error, which the plain parser then meets at its true line.
    fn stitch(
        &mut self,
        run: Run<Receipt>,
        _: &mut (),
        _: &[u8],
        line: u64,
        profile: &mut Profile,
    ) -> Result<bool> {
        let Some((mut notes, weight)) = run.facts else { return Ok(false) };
        self.0.end_record(profile)?;
        // The root holds the forks' weight meanwhile, so that a sum overflows where it would on one thread.
        if profile.stacks.tree.add(NodeId::ROOT, weight).is_err() {
            return Ok(false);
        }
        notes.shift_lines(line - 1);
        profile.notes.interleave(notes);
        Ok(true)
    }
}

pub(crate) fn parse_in_shards<S: Shard>(
    parser: &mut S,
    input: &mut Input<'_>,
    profile: &mut Profile,
    nthreads: usize,
) -> Result<()> {
    if input.use_threads(nthreads) == 1 {
        return parser.parse(input, profile);
    }
    let forks = parse_in_blocks(&mut Sharded(parser), input, profile, nthreads)?;
    profile.stacks.tree.set(NodeId::ROOT, 0)?;
    let Some(mut forks) = forks else { return Ok(()) };
    if let Some(error) = forks.error {
        return Err(error);
    }
    // The forks have read nearly all, so it is the rest that is copied.
    std::mem::swap(&mut profile.stacks, &mut forks.profile.stacks);
    parser.join(forks.parser)?;
    profile.join(forks.profile)
}
