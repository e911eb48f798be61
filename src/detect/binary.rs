//! Keeps the text formats from claiming binary data, whose strings can look like anything.

use super::registry;
use crate::engine::{Format, Property, Verdict};
use crate::input::Head;

/// A binary file starts with a header of numbers, whatever text it holds later.
const BYTES_JUDGED: usize = 1 << 10;
/// Damage leaves a few runs of NUL bytes in text. A header has one for each small number.
const FEWEST_RUNS: usize = 8;
const MAGIC_BYTES: usize = 16;

/// Not white space, a backspace or the start of a colour code.
fn is_control(byte: &u8) -> bool {
    matches!(byte, 0..=7 | 0x0e..=0x1a | 0x1c..=0x1f)
}

pub(super) fn is_binary(head: &Head<'_>) -> bool {
    let [raw, text] = [head.raw(), head.text()].map(|it| &it[..it.len().min(BYTES_JUDGED)]);
    let runs = raw.split(|byte| !is_control(byte)).filter(|run| !run.is_empty());
    // UTF-16 has such runs too, but decoding leaves no trace of them. A lone NUL becomes U+FFFD.
    let traces = || {
        text.iter().filter(|byte| is_control(byte)).count()
            + memchr::memmem::find_iter(text, "\u{FFFD}").count()
    };
    runs.count() >= FEWEST_RUNS && traces() >= FEWEST_RUNS
}

/// Whether a format may be asked about this binary data. The binary formats are those that know
/// their files by the first bytes. A program's own format is always asked.
pub(super) fn may_claim(format: &dyn Format, head: &Head<'_>) -> bool {
    let magic = Head::new(&head.raw()[..head.raw().len().min(MAGIC_BYTES)], false);
    registry::find(format.name()).is_none_or(|it| it.properties.contains(&Property::IsBareBinary))
        || matches!(format.sniff(&magic), Verdict::Certain | Verdict::Plausible)
}
