//! The attributes of `<call>` and `<total>`: as XML has them, and as the producer writes them.

use std::ops::Range;

use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::attributes::Attributes;
use quick_xml::parser::{ElementParser, Parser};

/// Positions count from the tag's `<`. A missing attribute is empty.
#[derive(Default)]
pub(super) struct StartTag {
    pub length: usize,
    pub function: Range<usize>,
    pub info: Range<usize>,
    pub time: Range<usize>,
    pub is_empty: bool,
    pub is_ill_formed: bool,
}

impl StartTag {
    fn set(&mut self, name: &[u8], value: Range<usize>) {
        match name {
            b"function" => self.function = value,
            b"info" => self.info = value,
            b"time" => self.time = value,
            _ => {}
        }
    }
}

fn name_length(text: &[u8]) -> usize {
    let is_in_name =
        |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-.:".contains(byte) || **byte >= 0x80;
    text.iter().take_while(is_in_name).count()
}

/// Reads the tag at the start of `text` with quick-xml; `None` unless it is well-formed.
pub(super) fn read_well_formed(text: &[u8]) -> Option<StartTag> {
    let end = ElementParser::default().feed(text)?;
    let is_empty = text[..end].ends_with(b"/");
    let content = str::from_utf8(&text[..end - usize::from(is_empty)]).ok()?;
    let mut tag = StartTag { length: end + 1, is_empty, ..StartTag::default() };
    for attribute in Attributes::new(content, 1 + name_length(&text[1..])).with_checks(false) {
        let attribute = attribute.ok().filter(|attribute| !attribute.value.contains('<'))?;
        let start = attribute.value.as_ptr().addr().checked_sub(text.as_ptr().addr())?;
        tag.set(attribute.key.0.as_bytes(), start..start + attribute.value.len());
    }
    Some(tag)
}

/// An attribute's name, its opening quote, and all that follows.
type AttributeStart<'a> = (&'a [u8], u8, &'a [u8]);

/// Reads `name = '`. The outer `None` means that the text ends too early to tell.
fn attribute_start(text: &[u8]) -> Option<Option<AttributeStart<'_>>> {
    let (name, rest) = text.split_at(name_length(text));
    let (&equals, rest) = rest.trim_ascii_start().split_first()?;
    if name.is_empty() || equals != b'=' {
        return Some(None);
    }
    let (&quote, value) = rest.trim_ascii_start().split_first()?;
    Some(b"'\"".contains(&quote).then_some((name, quote, value)))
}

/// The producer escapes neither quotes nor `&`. So a value ends at the first quote that is
/// followed by the end of the tag or by another attribute.
fn value_length(value: &[u8], quote: u8) -> Option<usize> {
    for at in memchr::memchr_iter(quote, value) {
        let after = &value[at + 1..];
        let is_end = match after.trim_ascii_start() {
            [] | [b'/'] => return None,
            [b'>', ..] | [b'/', b'>', ..] => true,
            next => next.len() < after.len() && attribute_start(next)?.is_some(),
        };
        if is_end {
            return Some(at);
        }
    }
    None
}

/// Reads the tag at the start of `text` by the producer's rules; `None` if it is not all there.
pub(super) fn read_leniently(text: &[u8]) -> Option<StartTag> {
    let mut tag = StartTag::default();
    let mut rest = text.get(1 + name_length(text.get(1..)?)..)?;
    while let Some((name, quote, value)) = attribute_start(rest.trim_ascii_start())? {
        let (start, length) = (text.len() - value.len(), value_length(value, quote)?);
        tag.is_ill_formed |= memchr::memchr2(b'<', quote, &value[..length]).is_some();
        tag.set(name, start..start + length);
        rest = &value[length + 1..];
    }
    // A `<` starts the next tag, so this one was never closed.
    let end = memchr::memchr2(b'>', b'<', rest)?;
    let is_closed = rest[end] == b'>';
    tag.is_empty = rest[..end].ends_with(b"/");
    tag.is_ill_formed |= !is_closed || !matches!(rest[..end].trim_ascii(), b"" | b"/");
    tag.length = text.len() - rest.len() + end + usize::from(is_closed);
    Some(tag)
}

/// The character for the reference that `text` starts with, and the reference's length.
fn reference(text: &[u8]) -> Option<(char, usize)> {
    let end = text.iter().take(32).position(|&byte| byte == b';')?;
    let name = str::from_utf8(&text[1..end]).ok()?;
    let c = match name.strip_prefix('#') {
        None => resolve_predefined_entity(name)?.chars().next()?,
        Some(code) => char::from_u32(match code.strip_prefix('x') {
            Some(hex) => u32::from_str_radix(hex, 16).ok()?,
            None => code.parse().ok()?,
        })?,
    };
    Some((c, end + 1))
}

/// Appends a value with its references decoded, on one line, and trimmed. Returns false if it
/// has an `&` that starts no reference, which is kept as text.
pub(super) fn decode(mut value: &[u8], into: &mut Vec<u8>) -> bool {
    let start = into.len();
    let (mut is_well_formed, mut follows_cr) = (true, false);
    while let Some(&byte) = value.first() {
        let mut encoded = [byte, 0, 0, 0];
        let decoded = if byte == b'&' { reference(value) } else { None };
        is_well_formed &= byte != b'&' || decoded.is_some();
        let length = decoded.map_or(1, |(c, _)| c.encode_utf8(&mut encoded).len());
        match encoded[0] {
            b'\n' if follows_cr => {}
            b' ' | b'\t' | b'\r' | b'\n' if into.len() == start => {}
            b'\t' | b'\r' | b'\n' => into.push(b' '),
            0 => into.extend_from_slice("\u{FFFD}".as_bytes()),
            _ => into.extend_from_slice(&encoded[..length]),
        }
        follows_cr = encoded[0] == b'\r';
        value = &value[decoded.map_or(1, |(_, length)| length)..];
    }
    while into.len() > start && into.pop_if(|last| *last == b' ').is_some() {}
    is_well_formed
}
