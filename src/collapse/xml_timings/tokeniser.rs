//! The fast path: whole calls with a tag on each line, the `<total>` last, and callees that fit.

use std::hint::select_unpredictable;
use std::ops::Range;

use crate::engine::Tokeniser;
use crate::engine::rows::{Batch, Row, RowName, Run};
use crate::scan::bytes::leading_spaces;
use crate::scan::marks::{Marks, Span};
use crate::scan::number::{Decimal, eight_decimals};
use crate::scan::vector::{Simd, Window, vectorised};

/// The first of the format's metrics. Each of the others is 1 for a call.
pub(super) const TIME: usize = 0;

/// The whole calls so far below a call that is open, or below whatever was open before.
struct Siblings {
    first_row: usize,
    /// Their lines, by place in the block.
    lines: Range<usize>,
    elapsed_ns: u64,
}

#[derive(Default)]
pub(super) struct CallTokeniser {
    marks: Marks,
    open: Vec<Siblings>,
}

/// For each exponent: half of what divides ten decimals to give nanoseconds, and 2^64 over the whole.
/// Multiplying by that is exact for so few digits.
const DIVISORS: [(u64, u64); 8] = {
    let (mut divisors, mut exponent) = ([(0, 0); 8], 0);
    while exponent < divisors.len() {
        let divisor = 10u64.pow(exponent as u32 + 1);
        divisors[exponent] = (divisor / 2, u64::MAX / divisor + 1);
        exponent += 1;
    }
    divisors
};

/// Reads `0.00125` or `1.25e-05` without a loop, however many digits there are.
#[inline(always)]
fn usual_nanoseconds<S: Simd>(simd: S, text: &[u8], seconds: Range<usize>) -> Option<u64> {
    let &[whole @ b'0'..=b'9', b'.', ref fraction @ ..] =
        text[seconds.start..].first_chunk::<12>()?
    else {
        return None;
    };
    let length = Window::at(simd, text, seconds.start + 2).digits().trailing_ones() as usize;
    // Whether there is an exponent cannot be predicted, so nothing branches on it.
    let rest = seconds.len().wrapping_sub(2 + length);
    let written =
        u32::from_le_bytes(*text[..seconds.end].last_chunk()?) ^ u32::from_le_bytes(*b"e-00");
    let exponent = select_unpredictable(rest == 4, written.rotate_left(8) as usize, rest << 8);
    let (half, reciprocal) = DIVISORS.get(exponent)?;
    let digit = |at: usize| select_unpredictable(at < length, u64::from(fraction[at] & 15), 0);
    let eight =
        u64::from(whole - b'0') * 100_000_000 + eight_decimals(fraction.first_chunk()?, length)?;
    let ten = eight * 100 + digit(8) * 10 + digit(9);
    Some(((u128::from(ten + half) * u128::from(*reciprocal)) >> 64) as u64)
}

#[inline(never)]
fn any_nanoseconds(seconds: &[u8]) -> Option<u64> {
    let (seconds, []) = Decimal::parse(seconds)? else { return None };
    seconds.shifted(9).ok()
}

#[inline(always)]
fn total_ns<S: Simd>(simd: S, text: &[u8], line: Range<usize>) -> Option<u64> {
    let (quote, rest) = text[line.clone()].strip_prefix(b"<total time=")?.split_first()?;
    let (closing, seconds) =
        rest.strip_suffix(b" />").or_else(|| rest.strip_suffix(b"/>"))?.split_last()?;
    if quote != closing || !b"'\"".contains(quote) {
        return None;
    }
    let start = line.end - rest.len();
    usual_nanoseconds(simd, text, start..start + seconds.len()).or_else(|| any_nanoseconds(seconds))
}

#[inline(always)]
fn trimmed(text: &[u8], breaks: &[u32], line: usize) -> Option<Range<usize>> {
    let (end, start) = (*breaks.get(line + 1)? as usize, breaks[line] as usize + 1);
    let indent = if text[start] == b' ' { leading_spaces(&text[start..]) } else { 0 };
    Some(start + indent..end - usize::from(text[end - 1] == b'\r'))
}

impl CallTokeniser {
    /// `breaks` has the line break before each line, and that after the last.
    #[inline(always)]
    fn read<S: Simd>(&mut self, simd: S, text: &[u8], breaks: &[u32], batch: &mut Batch) {
        let open = &mut self.open;
        let siblings_from = |line, batch: &Batch| Siblings {
            first_row: batch.len(),
            lines: line..line,
            elapsed_ns: 0,
        };

        let mut line = 0;
        while line < breaks.len() {
            let mut innermost = siblings_from(line, batch);
            while let Some(tag) = trimmed(text, breaks, line) {
                if text[tag.clone()].starts_with(b"<call ") && open.len() < Row::MOST_DEPTH {
                    batch.push(open.len(), RowName::of([Span::new(tag), Span::default()]));
                    line += 1;
                    open.push(std::mem::replace(&mut innermost, siblings_from(line, batch)));
                } else if let Some(elapsed_ns) = total_ns(simd, text, tag)
                    && trimmed(text, breaks, line + 1).is_some_and(|end| &text[end] == b"</call>")
                    && let Some(own_ns) = elapsed_ns.checked_sub(innermost.elapsed_ns)
                    && let Some(siblings) =
                        open.pop_if(|it| it.elapsed_ns.checked_add(elapsed_ns).is_some())
                {
                    batch.put_main(innermost.first_row - 1, own_ns);
                    line += 2;
                    innermost = Siblings {
                        lines: siblings.lines.start..line,
                        elapsed_ns: siblings.elapsed_ns + elapsed_ns,
                        ..siblings
                    };
                } else {
                    break;
                }
            }
            // The calls that are still open, and this line, are for the tolerant reader.
            for Siblings { first_row, lines, .. } in
                open.drain(..).chain([innermost]).filter(|it| !it.lines.is_empty())
            {
                let bytes = breaks[lines.start] as usize + 1..breaks[lines.end] as usize + 1;
                let rows = first_row..first_row + lines.len() / 3;
                // Further values must come in the order of their rows, and calls end in another.
                let has_all_values = batch.main() == TIME && batch.wants_only_main();
                for row in rows.clone().take_while(|_| !has_all_values) {
                    let own_ns = batch.main_value(row);
                    batch.put_each(row, |metric| Some(if metric == TIME { own_ns } else { 1 }));
                }
                batch.end_run(Run {
                    bytes,
                    lines: lines.len() as u64,
                    records: rows.len() as u64,
                    rows,
                    rounding: 0,
                });
            }
            line += 1;
        }
    }
}

impl Tokeniser for CallTokeniser {
    type Settings = ();
    type Extra = ();

    fn tokenise(
        &mut self,
        _: &(),
        text: &[u8],
        lines: Range<usize>,
        batch: &mut Batch,
        _: &mut (),
    ) {
        let mut marks = std::mem::take(&mut self.marks);
        let breaks = marks.find(text, lines.start - 1..lines.end, [b'\n']);
        vectorised!(simd => self.read(simd, text, breaks, batch));
        self.marks = marks;
    }
}
