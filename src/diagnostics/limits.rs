//! Every limit past which an input is refused.

use std::fmt;

/// The bytes that detection may look at.
pub(crate) const HEAD_BYTES: usize = 1 << 20;
pub(crate) const LINE_BYTES: usize = 16 << 20;
pub(crate) const NAME_BYTES: usize = 1 << 20;
pub(crate) const DEPTH: usize = 100_000;
#[cfg(feature = "pprof")]
pub(crate) const WHOLE_INPUT_BYTES: u64 = 2 << 30;
/// Names and nodes are numbered in 30 bits.
pub(crate) const IDS: usize = 1 << 30;

/// Refuses work that grows with the square of the input, once it is large enough to matter.
pub(crate) fn check_growth(steps: u64, items: u64) -> Result<(), Limit> {
    if steps > items.saturating_mul(1000).max(1 << 24) { Err(Limit::Growth) } else { Ok(()) }
}

/// Makes room, or fails where growing would abort the program.
#[inline(always)]
pub(crate) fn reserve<T>(list: &mut Vec<T>, more: usize) -> Result<(), Limit> {
    list.try_reserve(more).map_err(|_| Limit::Memory)
}

/// A limit that an input went past.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// A line, an XML tag or a JSON value is longer than 16 MiB.
    Line,
    /// A frame name is longer than 1 MiB.
    Name,
    /// A stack is deeper than 100,000 frames.
    Depth,
    /// A weight or a sum is above 2^64 - 1.
    Sum,
    /// There are more than 2^30 distinct names or call paths.
    Size,
    /// A format that must be held whole is larger than 2 GiB.
    WholeInput,
    /// The result would be over a thousand times the size of the input's tree, and large.
    Growth,
    /// The system refused more memory.
    Memory,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Line => "a line or record is longer than the limit of 16 MiB",
            Self::Name => "a frame name is longer than the limit of 1 MiB",
            Self::Depth => "a stack is deeper than the limit of 100,000 frames",
            Self::Sum => "a weight or a sum overflows the limit of 2^64 - 1",
            Self::Size => "more distinct names or call paths than the limit of 2^30",
            Self::WholeInput => "this format is read whole, and is past the limit of 2 GiB",
Self::Growth => "the stacks are so deep, or overlap so much, that the result would be over 1,000 times their size",
Self::Memory => "out of memory for the distinct stacks",
        })
    }
}
