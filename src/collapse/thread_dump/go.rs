//! The lines of Go's panics and goroutine dumps.

use super::row::Row;
use crate::model::{FrameKind, Parts};
use crate::names::symbol::opening_bracket;
use crate::scan::bytes::{first_word, is_digits, rsplit_once, split_once};
use crate::scan::number::line_number;

const GOROUTINE: &[u8] = b"goroutine ";

/// Reads `goroutine 7 [chan receive, 5 minutes]:`, as its name and its state.
pub(super) fn header(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let (id, rest) = first_word(line.strip_prefix(GOROUTINE)?.strip_suffix(b"]:")?);
    let state = split_once(rest, b'[').filter(|_| is_digits(id))?.1;
    Some((&line[..GOROUTINE.len() + id.len()], split_once(state, b',').map_or(state, |it| it.0)))
}

/// Reads `/app/main.go:20 +0x33`.
fn place(line: &[u8]) -> Option<Parts<'_>> {
    let (file, rest) = rsplit_once(line, b':')?;
    let (number, rest) = first_word(rest);
    let is_place = is_digits(number)
        && matches!(rest.trim_ascii(), [] | [b'+', b'0', ..] | [b'f', b'p', b'=', ..]);
    is_place.then(|| Parts { file, line: line_number(number), ..Parts::default() })
}

/// A frame is a call and then its place. `call` keeps the function between the two.
pub(super) fn row<'a>(line: &'a [u8], call: &'a mut Vec<u8>) -> Row<'a> {
    if line.starts_with(b"created by ") || line == b"runtime stack:" {
        Row::End
    } else if line.starts_with(b"...") && line.ends_with(b"elided...") {
        Row::Frame(b"[frames elided]", Parts::of_kind(FrameKind::Placeholder))
    } else if let Some(at) =
        opening_bracket(line, b'(', b')').filter(|&at| at > 0 && !line[..at].contains(&b' '))
    {
        line[..at].clone_into(call);
        Row::Detail
    } else {
        place(line).filter(|_| !call.is_empty()).map_or(Row::Other, |parts| Row::Frame(call, parts))
    }
}
