//! The timing lines of `ghc -v`. With `-ddump-timings` too, a more exact row follows each of them.

use super::line::without_package;
use crate::scan::bytes::{contains, split_once};
use crate::scan::number::Decimal;

pub(super) const MIDDLE: &str = " milliseconds, allocated ";
const FINISHED: &[u8] = b": finished in ";
/// A longer name is damage.
const MOST_BYTES: usize = 4096;

/// A phase, with its nanoseconds and bytes, and its line.
pub(super) type Row = (Vec<u8>, [u64; 2], u64);

#[derive(Default)]
pub(super) struct Verbose {
    /// A name may take several lines.
    text: Vec<u8>,
    /// It waits for the next line, which may be its more exact twin.
    pub held: Option<Row>,
    /// This run of GHC writes both.
    pub has_twins: bool,
}

pub(super) enum Seen {
    Nothing,
    Part,
    Whole(Row),
    Damaged,
}

fn weights(figures: &[u8]) -> Option<[u64; 2]> {
    let (ms, rest) = Decimal::parse(figures)?;
    let (megabytes, unit) = Decimal::parse(rest.strip_prefix(MIDDLE.as_bytes())?)?;
    (unit == b" megabytes").then_some([ms.shifted(6).ok()?, megabytes.times(1 << 20).ok()?])
}

impl Verbose {
    pub fn see(&mut self, line: &[u8], number: u64) -> Seen {
        let line = without_package(line.trim_ascii()).trim_ascii_start();
        match line.strip_prefix(b"!!! ") {
            Some(start) => start.clone_into(&mut self.text),
            None if self.text.is_empty() => {
                self.has_twins &= !line.starts_with(b"Glasgow Haskell Compiler");
                return Seen::Nothing;
            }
            None => self.text.extend([b" ", line].into_iter().flatten()),
        }
        if !contains(&self.text, ":") && line.ends_with(b",") && self.text.len() < MOST_BYTES {
            return Seen::Part;
        }
        let mut name = std::mem::take(&mut self.text);
        let Some(end) = memchr::memmem::find(&name, FINISHED) else {
            return if split_once(&name, b'[').is_some() { Seen::Damaged } else { Seen::Nothing };
        };
        let Some(weights) = weights(&name[end + FINISHED.len()..]) else { return Seen::Damaged };
        name.truncate(end);
        Seen::Whole((name, weights, number))
    }
}
