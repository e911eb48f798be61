//! Finding the start of an XML document.

use quick_xml::Reader;
use quick_xml::events::Event;

use super::chatter::after_chatter;

/// Whether `text` starts with a tag, a comment or the like, and not with a stray `<`.
pub(crate) fn is_markup(text: &[u8]) -> bool {
    match text {
        [b'<', next, ..] => next.is_ascii_alphabetic() || b"/!?_".contains(next) || *next >= 0x80,
        _ => false,
    }
}

/// Whether the first element of `text` has one of `names`. `None` if none has begun.
pub(crate) fn has_root(text: &[u8], names: &[&str]) -> Option<bool> {
    let mut reader = Reader::from_reader(after_chatter(text, is_markup)?);
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) | Event::Empty(tag) => return Some(names.contains(&tag.name().0)),
            Event::Eof => return None,
            _ => {}
        }
    }
}
