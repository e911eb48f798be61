//! What a line is, and the names that a frame gives. Lines here are trimmed.

use std::borrow::Cow;

use crate::diagnostics::Result;
use crate::engine::Stacks;
use crate::engine::samples::{CachedFrame, FrameCache, NewNames};
use crate::model::{FrameKind, Parts};
use crate::names::symbol;
use crate::scan::bytes::{is_digits, is_hex, split_once, words};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Empty,
    /// From dtrace itself.
    Message,
    /// Says which probe fired.
    Probe,
    Count,
    /// Starts like a number and is none: a damaged count, or a name such as `7z`.
    BadCount,
    /// `bash      12`: a count after a last key, or two keys above a stack.
    KeyedCount,
    Frame,
}

#[inline]
pub(super) fn looks_like_frame(text: &[u8]) -> bool {
    memchr::memchr(b'`', text).is_some() || text.strip_prefix(b"0x").is_some_and(is_hex)
}

pub(super) fn is_probe_header(text: &[u8]) -> bool {
    words(text).eq(["CPU", "ID", "FUNCTION:NAME"].map(str::as_bytes))
}

fn is_probe(text: &[u8]) -> bool {
    let mut words = words(text);
    words.by_ref().take(2).all(is_digits) && words.next().is_some_and(|name| name.contains(&b':'))
}

#[inline]
pub(super) fn split_keyed_count(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (key, count) = text.split_at(text.iter().rposition(|byte| !byte.is_ascii_digit())? + 1);
    (key.ends_with(b"  ") && !looks_like_frame(key)).then(|| (key.trim_ascii_end(), count))
}

#[inline]
pub(super) fn kind_of(text: &[u8]) -> Kind {
    let is_symbol =
        || looks_like_frame(text) || text.starts_with(b"0x") || words(text).nth(1).is_some();
    match text {
        [] => Kind::Empty,
        [b'd', ..] if text.starts_with(b"dtrace: ") => Kind::Message,
        [b'C', ..] if is_probe_header(text) => Kind::Probe,
        [b'0'..=b'9', ..] if is_digits(text) => Kind::Count,
        [b'0'..=b'9', ..] if is_probe(text) => Kind::Probe,
        [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] | b"NaN" | b"nan" if !is_symbol() => {
            Kind::BadCount
        }
        [.., b'0'..=b'9'] if split_keyed_count(text).is_some() => Kind::KeyedCount,
        _ => Kind::Frame,
    }
}

/// Cuts a C++ name before its final parameter list or template arguments.
fn cut_last_brackets(name: &[u8]) -> Option<&[u8]> {
    let scope = memchr::memmem::find(name, b"::")?;
    let end = name.strip_suffix(b" const").unwrap_or(name);
    let open = symbol::opening_bracket(end, b'(', b')')
        .or_else(|| symbol::opening_bracket(end, b'<', b'>'))?;
    Some(&name[..open]).filter(|cut| open > scope && !cut.ends_with(b"operator"))
}

#[inline]
pub(super) fn frame(
    text: &[u8],
    keeps_offset: bool,
    cache: &mut FrameCache,
    stacks: &mut Stacks,
) -> Result<CachedFrame> {
    let (name, offset) = symbol::split_offset(text);
    let (key, offset) = if keeps_offset { (text, offset) } else { (name, &b""[..]) };
    cache.get_or_add(key, stacks, |names| tidy(name, offset, names))
}

#[inline(never)]
fn tidy(name: &[u8], offset: &[u8], names: &mut NewNames<'_>) -> Result<()> {
    let mut name = if name.is_empty() { b"-" } else { cut_last_brackets(name).unwrap_or(name) };
    let repaired;
    if let Some((module, function)) = split_once(name, b'`') {
        let function = function.trim_ascii_end();
        let rust = symbol::repair_rust(function);
        if *rust != *function {
            repaired = [module, b"`", &rust].concat();
            name = &repaired;
        }
    }
    let module = split_once(name, b'`').map_or(&b""[..], |(module, _)| module);
    let count = symbol::inlined_pieces(name).count();
    symbol::inlined_pieces(name).enumerate().try_for_each(|(index, piece)| {
        let piece = if count > 1 { symbol::without_class_marker(piece) } else { piece };
        let offset = if index + 1 == count { offset } else { b"" };
        let (mark, kind): (&[u8], _) =
            if index > 0 { (b"_[i]", FrameKind::Inlined) } else { (b"", FrameKind::Code) };
        let whole = if offset.is_empty() && mark.is_empty() {
            Cow::from(piece)
        } else {
            [piece, offset, mark].concat().into()
        };
        let function = || split_once(piece, b'`').map_or(piece, |(_, function)| function);
        names.push_with(&whole, || Parts { function: function(), module, ..Parts::of_kind(kind) })
    })
}
