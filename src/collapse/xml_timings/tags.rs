//! Reads the tags that matter, in any layout.
//!
//! The producer's lines are recognised whole. Any other layout goes through quick-xml, and a tag
//! that it finds ill-formed is read by the producer's rules after all.

use quick_xml::Reader;

use super::attributes::{self, StartTag};
use crate::diagnostics::{Error, Limit, Notes, Result, WarningKind};
use crate::engine::Stacks;
use crate::input::Input;
use crate::model::{FrameKind, Interner, NameId, Parts, UNKNOWN};
use crate::scan::number::{BadNumber, Decimal};
use crate::scan::xml::is_markup;

/// Lines and tags up to this long take the quick paths.
const WINDOW: usize = 1024;
/// Bounds the memo when every line differs, as with a serial number on each call.
const MOST_KNOWN_LINES: usize = 1 << 16;
const PRODUCERS_CALL: &[u8] = b"<call function='";

pub(super) enum Tag {
    Root { is_open: bool },
    Call { site: NameId, is_empty: bool },
    Total(Option<u64>),
    CallEnd,
}

#[derive(Default)]
pub(super) struct TagReader {
    /// Lines that are exactly one well-formed `<call ...>`, and the site of each.
    known_lines: Interner,
    known_sites: Vec<NameId>,
    scratch: Vec<u8>,
}

fn nanoseconds(seconds: Decimal, line: u64) -> Result<Option<u64>> {
    match seconds.shifted(9) {
        Err(BadNumber::TooLarge) => Err(Error::from(Limit::Sum).at_line(line)),
        ns => Ok(ns.ok()),
    }
}

/// The name of the element whose tag `text` starts with, after `<` or `</`.
fn element_name(text: &[u8]) -> &[u8] {
    let is_end = |byte: &u8| byte.is_ascii_whitespace() || b"/>".contains(byte);
    &text[..text.iter().take(WINDOW).position(is_end).unwrap_or(0)]
}

fn read_unless_producers(text: &[u8]) -> Option<StartTag> {
    let window = &text[..text.len().min(WINDOW)];
    Some(window).filter(|it| !it.starts_with(PRODUCERS_CALL)).and_then(attributes::read_well_formed)
}

impl TagReader {
    #[inline]
    pub fn next(
        &mut self,
        input: &mut Input<'_>,
        stacks: &mut Stacks,
        notes: &mut Notes,
    ) -> Result<Option<Tag>> {
        loop {
            let text = input.look_ahead(WINDOW)?;
            let is_partial = text.len() < WINDOW && !text.ends_with(b"\n");
            if is_partial && input.is_paused() {
                return Ok(None);
            }
            let text = input.unread();
            let text = &text[..text.len().min(WINDOW)];
            if let Some((tag, rest)) = self.producer_line(text.trim_ascii_start()) {
                let length = text.len() - rest;
                input.advance(length);
                return Ok(Some(tag));
            }
            if text.first() != Some(&b'<') {
                let is_layout = text.trim_ascii_start().starts_with(b"<");
                if !(if is_layout {
                    input.skip_to(b'<')?
                } else {
                    input.pass_over_to(b'<', notes)?
                }) {
                    return Ok(None);
                }
                continue;
            }
            let unread = input.unread().len();
            let tag = self.any_markup(input, stacks, notes)?;
            // A tag that is not whole yet stays unread.
            if tag.is_some() || (input.is_paused() && input.unread().len() == unread) {
                return Ok(tag);
            }
        }
    }

    /// Also returns how much of `text` is left.
    #[inline]
    fn producer_line(&self, text: &[u8]) -> Option<(Tag, usize)> {
        let (tag, rest) = if let Some(rest) = text.strip_prefix(b"</call>") {
            (Tag::CallEnd, rest)
        } else if let Some((seconds, rest)) =
            text.strip_prefix(b"<total time='").and_then(Decimal::parse)
            && let Some(rest) = rest.strip_prefix(b"' />")
            && let Ok(ns) = seconds.shifted(9)
        {
            (Tag::Total(Some(ns)), rest)
        } else if text.starts_with(PRODUCERS_CALL)
            && let Some(length) = memchr::memchr2(b'\n', b'\r', text)
            && let Some(known) = self.known_lines.find(&text[..length])
        {
            (Tag::Call { site: self.known_sites[known as usize], is_empty: false }, &text[length..])
        } else {
            return None;
        };
        Some((tag, rest.len()))
    }

    /// Consumes what starts at `<`.
    #[inline(never)]
    fn any_markup(
        &mut self,
        input: &mut Input<'_>,
        stacks: &mut Stacks,
        notes: &mut Notes,
    ) -> Result<Option<Tag>> {
        let text = input.unread();
        if text.len() > 1 && !is_markup(text) {
            input.advance(1);
            return Ok(None);
        }
        let is_end = text.starts_with(b"</");
        let name = element_name(&text[1 + usize::from(is_end)..]);
        let is_root = name == b"timings";
        let found = match name {
            b"call" | b"total" if !is_end => return self.start_tag(input, stacks, notes),
            b"call" => Some(Tag::CallEnd),
            _ => is_root.then_some(Tag::Root { is_open: false }),
        };
        let length = match text {
            [_, b'?', ..] | [_, b'!', b'-' | b'[' | b'D' | b'd', ..] => {
                input.find_record(|text| {
                    let mut reader = Reader::from_reader(text);
                    reader.read_event().ok().map(|_| reader.buffer_position() as usize)
                })?
            }
            _ => input.find_record(|text| Some(attributes::read_leniently(text)?.length))?,
        };
        let Some(length) = length else {
            return Ok(drop_cut_tag(input, notes));
        };
        let is_open = !is_end && !input.unread()[..length].ends_with(b"/>");
        if found.is_none() && !is_end {
            let line = input.line_ahead();
            notes.pass_over(&input.unread()[..length], line);
        }
        input.advance(length.max(1));
        Ok(if is_root { Some(Tag::Root { is_open }) } else { found })
    }

    fn start_tag(
        &mut self,
        input: &mut Input<'_>,
        stacks: &mut Stacks,
        notes: &mut Notes,
    ) -> Result<Option<Tag>> {
        let text = input.unread();
        let is_call = text.starts_with(b"<call");
        let is_producers = text.starts_with(PRODUCERS_CALL);
        let well_formed = read_unless_producers(text);
        let tag = match well_formed {
            Some(tag) => Some(tag),
            None => input.find_record(attributes::read_leniently)?,
        };
        let Some(mut tag) = tag else {
            return Ok(drop_cut_tag(input, notes));
        };
        let text = &input.unread()[..tag.length];
        let found = if is_call {
            let site = self.site(&mut tag, text, stacks)?;
            if is_producers && !tag.is_ill_formed && !tag.is_empty {
                self.remember(text, site)?;
            }
            Tag::Call { site, is_empty: tag.is_empty }
        } else {
            self.scratch.clear();
            tag.is_ill_formed |= !attributes::decode(&text[tag.time.clone()], &mut self.scratch);
            match Decimal::parse(self.scratch.strip_prefix(b"+").unwrap_or(&self.scratch)) {
                Some((seconds, [])) => Tag::Total(nanoseconds(seconds, input.line_ahead())?),
                _ => Tag::Total(None),
            }
        };
        if tag.is_ill_formed {
            let message = "not well-formed XML; took a raw <, & or quote in a value as text";
            notes.warn(WarningKind::Structure, input.line_ahead(), message);
        }
        input.advance(tag.length);
        Ok(Some(found))
    }

    /// The site of a text that is exactly one well-formed `<call ...>`.
    pub fn site_of_whole(&mut self, text: &[u8], stacks: &mut Stacks) -> Result<Option<NameId>> {
        let tag = read_unless_producers(text).or_else(|| attributes::read_leniently(text));
        let Some(mut tag) = tag.filter(|it| it.length == text.len() && !it.is_empty) else {
            return Ok(None);
        };
        Ok(Some(self.site(&mut tag, text, stacks)?).filter(|_| !tag.is_ill_formed))
    }

    fn site(&mut self, tag: &mut StartTag, text: &[u8], stacks: &mut Stacks) -> Result<NameId> {
        let site = &mut self.scratch;
        site.clear();
        tag.is_ill_formed |= !attributes::decode(&text[tag.function.clone()], site);
        if site.is_empty() {
            site.extend_from_slice(UNKNOWN.as_bytes());
        }
        let function_end = site.len();
        site.extend_from_slice(b" [");
        let info_start = site.len();
        tag.is_ill_formed |= !attributes::decode(&text[tag.info.clone()], site);
        let info_end = site.len();
        site.push(b']');
        let (function, context) = (&site[..function_end], &site[info_start..info_end]);
        let name = if context.is_empty() { function } else { &site[..] };
        stacks.intern_parts(name, Parts { function, context, ..Parts::of_kind(FrameKind::Timer) })
    }

    fn remember(&mut self, line: &[u8], site: NameId) -> Result<()> {
        if self.known_sites.len() < MOST_KNOWN_LINES
            && line.len() < WINDOW
            && self.known_lines.find(line).is_none()
        {
            self.known_lines.push(line)?;
            self.known_sites.push(site);
        }
        Ok(())
    }
}

fn drop_cut_tag(input: &mut Input<'_>, notes: &mut Notes) -> Option<Tag> {
    if !input.is_paused() {
        notes.skip(
            WarningKind::Cut,
            input.line_ahead(),
            "the input ends inside this tag; dropped it",
        );
        input.advance(usize::MAX);
    }
    None
}
