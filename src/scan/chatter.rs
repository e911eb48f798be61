//! Finds where a document starts, below a title or the output of other tools.

/// How much of a line `is_start` is shown.
pub(crate) const LINE_START_BYTES: usize = 256;

/// The text from the first line on for which `is_start` holds: what precedes it is chatter.
pub(crate) fn after_chatter(mut text: &[u8], is_start: fn(&[u8]) -> bool) -> Option<&[u8]> {
    loop {
        text = text.trim_ascii_start();
        if is_start(&text[..text.len().min(LINE_START_BYTES)]) {
            return Some(text);
        }
        text = super::bytes::split_once(text, b'\n')?.1;
    }
}
