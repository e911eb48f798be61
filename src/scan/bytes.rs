//! Searching and trimming byte strings.

use std::ops::RangeInclusive;

use super::vector::{Bytes16, at_baseline};

#[inline]
pub(crate) fn count_lines(text: &[u8]) -> u64 {
    match text.len() {
        ..8 => text.iter().filter(|&&byte| byte == b'\n').count() as u64,
        _ => memchr::memchr_iter(b'\n', text).count() as u64,
    }
}

/// Drops CRs: one from CRLF, or more from a file that was converted twice.
#[inline]
pub(crate) fn trim_line_end(mut line: &[u8]) -> &[u8] {
    while let [rest @ .., b'\r'] = line {
        line = rest;
    }
    line
}

/// The lines of `text`, without their ends.
pub(crate) fn lines(mut text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    std::iter::from_fn(move || {
        if text.is_empty() {
            return None;
        }
        let line;
        (line, text) = split_once(text, b'\n').unwrap_or((text, b""));
        Some(trim_line_end(line))
    })
}

#[inline]
pub(crate) fn split_once(text: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    memchr::memchr(separator, text).map(|at| (&text[..at], &text[at + 1..]))
}

#[inline]
pub(crate) fn rsplit_once(text: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    memchr::memrchr(separator, text).map(|at| (&text[..at], &text[at + 1..]))
}

/// Joins two parts of a name in a reused buffer.
#[inline]
pub(crate) fn join<'a>(
    first: &[u8],
    joint: u8,
    second: &[u8],
    scratch: &'a mut Vec<u8>,
) -> &'a [u8] {
    scratch.clear();
    scratch.extend_from_slice(first);
    scratch.push(joint);
    scratch.extend_from_slice(second);
    scratch
}

pub(crate) fn contains(text: &[u8], needle: impl AsRef<[u8]>) -> bool {
    memchr::memmem::find(text, needle.as_ref()).is_some()
}

pub(crate) fn starts_with_ignoring_case(text: &[u8], prefix: &str) -> bool {
    text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
}

pub(crate) fn find_ignoring_case(text: &[u8], needle: &str) -> Option<usize> {
    let first = needle.bytes().next()?;
    memchr::memchr2_iter(first.to_ascii_lowercase(), first.to_ascii_uppercase(), text)
        .find(|&at| starts_with_ignoring_case(&text[at..], needle))
}

#[inline]
pub(crate) fn is_digits(text: &[u8]) -> bool {
    !text.is_empty() && text.iter().all(u8::is_ascii_digit)
}

/// A table, because digits and letters come in no order that a branch predictor could learn.
const IS_HEX: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < table.len() {
        table[byte] = (byte as u8).is_ascii_hexdigit();
        byte += 1;
    }
    table
};

#[inline]
pub(crate) fn is_hex(text: &[u8]) -> bool {
    text.iter().fold(!text.is_empty(), |all, &byte| all & IS_HEX[usize::from(byte)])
}

/// The runs of bytes between white space.
pub(crate) fn words(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> + Clone {
    text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// Splits off the first word. What remains starts with the white space after it.
#[inline]
pub(crate) fn first_word(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text[leading_spaces(text)..].trim_ascii_start();
    // Most words are shorter than a block.
    let short = text
        .first_chunk::<16>()
        .map_or(0, |block| within(block, 0..=b' ').trailing_zeros().min(16) as usize);
    let more = text[short..].iter().position(u8::is_ascii_whitespace);
    text.split_at(more.map_or(text.len(), |more| short + more))
}

/// Where character number `column` of a line starts; the line's length if it has fewer.
#[inline]
pub(crate) fn offset_of_column(line: &[u8], column: usize) -> usize {
    if line.get(..=column).is_some_and(<[u8]>::is_ascii) {
        return column;
    }
    let mut starts = (0..line.len()).filter(|&at| line[at] as i8 >= -0x40);
    starts.nth(column).unwrap_or(line.len())
}

/// How many bytes two texts share at their start.
#[inline]
pub(crate) fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let blocks = a.as_chunks::<32>().0.iter().zip(b.as_chunks::<32>().0);
    let whole = 32 * blocks.take_while(|(a, b)| a == b).count();
    whole + a[whole..].iter().zip(&b[whole..]).take_while(|(a, b)| a == b).count()
}

/// How many bytes two texts share at their end.
#[inline]
pub(crate) fn common_suffix(a: &[u8], b: &[u8]) -> usize {
    let blocks = a.as_rchunks::<32>().1.iter().rev().zip(b.as_rchunks::<32>().1.iter().rev());
    let whole = 32 * blocks.take_while(|(a, b)| a == b).count();
    let bytes = a.iter().rev().skip(whole).zip(b.iter().rev().skip(whole));
    whole + bytes.take_while(|(a, b)| a == b).count()
}

/// Bit `n` is set if `block[n]` is `byte`.
#[inline]
pub(crate) fn matches_in(block: &[u8; 16], byte: u8) -> u32 {
    at_baseline!(simd => Bytes16::of(simd, block).equal_to(byte))
}

/// Bit `n` is set if `block[n]` is in `range`.
#[inline(always)]
fn within(block: &[u8; 16], range: RangeInclusive<u8>) -> u32 {
    match (*range.start(), *range.end()) {
        (first, last) if first == last => matches_in(block, first),
        (first, last) => at_baseline!(simd => Bytes16::of(simd, block).within(first, last)),
    }
}

/// As `within`, for 64 bytes.
#[inline(always)]
pub(crate) fn mask_of(block: &[u8; 64], range: RangeInclusive<u8>) -> u64 {
    block
        .as_chunks::<16>()
        .0
        .iter()
        .rfold(0, |mask, part| mask << 16 | u64::from(within(part, range.clone())))
}

/// Splits off the last word, and drops the spaces after it. A space must come before it.
#[inline]
pub(crate) fn split_last_word(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let text = trim_padding(text);
    Some(text.split_at(text.iter().rposition(|&byte| byte == b' ')? + 1))
}

/// As [`split_last_word`] for each of `words`, which end up in order. Returns what precedes them.
#[inline(always)]
pub(crate) fn split_last_words<'a>(
    mut text: &'a [u8],
    mut words: &mut [&'a [u8]],
) -> Option<&'a [u8]> {
    while let Some(block) = text.last_chunk::<64>() {
        let (whole, offset) = (text, text.len() - 64);
        let spaces = mask_of(block, b' '..=b' ');
        let (mut starts, mut ends) = (!spaces & spaces << 1, !spaces & !(!spaces >> 1));
        if starts == 0 {
            break;
        }
        while let (Some(start), Some(end)) = (starts.checked_ilog2(), ends.checked_ilog2()) {
            let Some(word) = words.split_off_last_mut() else { return Some(text) };
            (text, *word) = whole[..=offset + end as usize].split_at(offset + start as usize);
            (starts, ends) = (starts ^ 1 << start, ends ^ 1 << end);
        }
    }
    for word in words.iter_mut().rev() {
        (text, *word) = split_last_word(text)?;
    }
    Some(text)
}

#[inline]
pub(crate) fn leading_spaces(text: &[u8]) -> usize {
    let (blocks, tail) = text.as_chunks::<16>();
    for (index, block) in blocks.iter().enumerate() {
        if let spaces @ ..16 = matches_in(block, b' ').trailing_ones() {
            return 16 * index + spaces as usize;
        }
    }
    16 * blocks.len() + tail.iter().take_while(|&&byte| byte == b' ').count()
}

/// Drops trailing spaces; quick on the long runs that pad a column.
#[inline]
pub(crate) fn trim_padding(mut text: &[u8]) -> &[u8] {
    while let Some((rest, block)) = text.split_last_chunk::<16>() {
        if let spaces @ ..16 = (matches_in(block, b' ') as u16).leading_ones() {
            return &text[..text.len() - spaces as usize];
        }
        text = rest;
    }
    &text[..text.iter().rposition(|&byte| byte != b' ').map_or(0, |at| at + 1)]
}

/// Calls `visit` with the offset of each 64 bytes of `text`, and a mask for each of `bytes`.
/// Where matches are a few bytes apart, this is several times faster than `memchr` for each.
#[inline(always)]
pub(crate) fn scan_blocks<const N: usize>(
    text: &[u8],
    bytes: [u8; N],
    mut visit: impl FnMut(usize, [u64; N]),
) {
    let Some(last_start) = text.len().checked_sub(16) else {
        let mask = |byte| text.iter().rfold(0, |mask, &other| mask << 1 | u64::from(other == byte));
        return visit(0, bytes.map(mask));
    };
    for offset in (0..text.len()).step_by(64) {
        let mut masks = [0; N];
        for part in [0, 16, 32, 48] {
            // Past the end, load the last block again and shift out what was seen already.
            let start = (offset + part).min(last_start);
            let seen = (offset + part - start).min(16);
            if let Some(block) = text[start..].first_chunk() {
                for (mask, byte) in masks.iter_mut().zip(bytes) {
                    *mask |= u64::from(matches_in(block, byte) >> seen) << part;
                }
            }
        }
        visit(offset, masks);
    }
}

/// The positions of the set bits, lowest first.
#[inline]
pub(crate) fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(bit)
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::scan::seeded(256))]

        #[test]
        fn vector_scans_match_plain_loops(a in " {0,40}[a,]{0,30}[a, \\t\\x01]{0,120} {0,40}", cut in 0..200usize) {
            let (text, bytes) = (&a, a.as_bytes());
            prop_assert_eq!(leading_spaces(bytes), text.len() - text.trim_start_matches(' ').len());
            prop_assert_eq!(trim_padding(bytes), text.trim_end_matches(' ').as_bytes());
            prop_assert_eq!(first_word(bytes).0, words(bytes).next().unwrap_or_default());
            let mut commas = Vec::new();
            scan_blocks(bytes, [b','], |offset, [mask]| commas.extend(set_bits(mask).map(|bit| offset + bit)));
            prop_assert_eq!(commas, text.match_indices(',').map(|found| found.0).collect::<Vec<_>>());

            let mut last_words: [&[u8]; 3] = Default::default();
            let found = split_last_words(bytes, &mut last_words).map(|before| (before, last_words));
            let plainly = || {
                let (rest, third) = split_last_word(bytes)?;
                let (rest, second) = split_last_word(rest)?;
                split_last_word(rest).map(|(before, first)| (before, [first, second, third]))
            };
            prop_assert_eq!(found, plainly());

            let (start, end) = bytes.split_at(cut.min(bytes.len()));
            prop_assert_eq!(common_prefix(bytes, &[start, b"x", end].concat()), start.len());
            prop_assert_eq!(common_suffix(bytes, &[start, b"x", end].concat()), end.len());
        }
    }
}
