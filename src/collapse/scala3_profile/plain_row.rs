//! The fast path: a main-thread row exactly as the compiler writes it.
//!
//! Two vector scans, of the row's start and of its end, find the cells and check that the numbers
//! are digits; only those that are needed get converted. Any other row takes the general path.

use std::ops::Range;

use super::Measure;
use crate::scan::bytes::{mask_of, set_bits};
use crate::scan::number;

pub(super) struct PlainRow<'a> {
    pub span_ns: Range<i64>,
    pub run_id: &'a [u8],
    pub name: &'a [u8],
    pub value: u64,
}

/// Whether the mask has 19 bits in a row: that many digits might not fit.
#[inline(always)]
fn has_long_run(digits: u64) -> bool {
    [1, 2, 4, 8, 3].into_iter().fold(digits, |runs, shift| runs & runs >> shift) != 0
}

impl<'a> PlainRow<'a> {
    #[inline(always)]
    pub fn split(line: &'a [u8], measure: Measure) -> Option<Self> {
        let line = line.strip_suffix(b" ").unwrap_or(line);
        let (head, tail) = (line.first_chunk::<64>()?, line.last_chunk::<64>()?);
        let mut commas = set_bits(mask_of(head, b','..=b','));
        let (tag_end, start_end, end_end) = (commas.next()?, commas.next()?, commas.next()?);
        let (run_id, name_start) = (&head[end_end + 1..commas.next()?], commas.next()? + 1);
        if !matches!(&head[..tag_end], b"EventType(main)" | b"main" | b"MAIN") {
            return None;
        }
        let clock = |digits| i64::try_from(number::unsigned(digits).ok()?).ok();
        let span_ns = clock(&head[tag_end + 1..start_end])?..clock(&head[start_end + 1..end_end])?;

        // The commas before the six measurements, then the row's end.
        let (commas, digits) = (mask_of(tail, b','..=b','), mask_of(tail, b'0'..=b'9'));
        let (mut bounds, mut rest) = ([64; 7], commas);
        for bound in bounds[..6].iter_mut().rev() {
            *bound = rest.checked_ilog2()? as usize;
            rest ^= 1 << *bound;
        }
        let is_followed_by_digit = (commas & !(digits >> 1)) >> bounds[0] == 0;
        if !(commas | digits) >> bounds[0] != 0 || !is_followed_by_digit || has_long_run(digits) {
            return None;
        }
        let column = measure.column();
        let value = number::unsigned(tail.get(bounds[column] + 1..bounds[column + 1])?).ok()?;

        // The name, the purpose, the task count, and the thread's id and name.
        let middle = line.get(name_start..line.len() - 64 + bounds[0])?;
        let (name, others) = middle.split_at(memchr::memchr2(b',', b'"', middle)?);
        let commas = others.iter().try_fold(0, |commas, &byte| {
            (byte != b'"').then(|| commas + usize::from(byte == b','))
        })?;
        let has_quote = mask_of(head, b'"'..=b'"') != 0;
        (commas >= 4 && !has_quote).then_some(Self { span_ns, run_id, name, value })
    }
}
