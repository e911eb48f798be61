//! Makes bytes into clean text: valid UTF-8, without colour codes or byte-order marks.

use anstream::adapter::StripBytes;

use crate::diagnostics::{Notes, WarningKind};
use crate::scan::bytes::count_lines;
use crate::scan::vector::is_plain;

/// Stands in the text for a run of NUL bytes inside a line: what was there is lost.
pub(super) const HOLE: u8 = 0;
const ESCAPE: u8 = 0x1b;
pub(super) const LONGEST_ESCAPE: usize = 66;
const BOM: &str = "\u{FEFF}";
const REPLACEMENT: &[u8] = "\u{FFFD}".as_bytes();

/// The length of a prefix that certainly needs no scrubbing. Clean input costs only this.
pub(super) fn clean_prefix(bytes: &[u8]) -> usize {
    const BLOCK: usize = 8 << 10;
    let plain_blocks = bytes.chunks(BLOCK).take_while(|block| is_plain(block)).count();
    bytes.len().min(plain_blocks * BLOCK)
}

/// Whether scrubbing would leave these whole lines as they are, and say nothing of them.
pub(super) fn is_clean(lines: &[u8]) -> bool {
    let rest = &lines[clean_prefix(lines)..];
    memchr::memchr3(0, ESCAPE, BOM.as_bytes()[0], rest).is_none() && str::from_utf8(rest).is_ok()
}

enum Escape {
    Whole(usize),
    Unfinished,
    Other,
}

/// Measures the colour code that `bytes` starts with: `ESC [ ...`, or the `ESC ( B` of `tput sgr0`.
/// Other kinds of escape are left alone, since one that never ends would swallow the profile.
fn escape_at(bytes: &[u8]) -> Escape {
    if !matches!(bytes, [_] | [_, b'[' | b'(', ..]) {
        return Escape::Other;
    }
    let mut stripper = StripBytes::new();
    for (at, byte) in bytes.iter().enumerate() {
        if at > LONGEST_ESCAPE || (at > 0 && !byte.is_ascii_graphic()) {
            return Escape::Other;
        }
        stripper.strip_next(&[*byte]).for_each(drop);
        if stripper == StripBytes::new() {
            return Escape::Whole(at + 1);
        }
    }
    Escape::Unfinished
}

#[derive(Default)]
pub(super) struct Scrubber {
    is_mid_line: bool,
    is_in_nul_run: bool,
    pub has_made_holes: bool,
    /// The encoding, if it is not UTF-8. Its decoder leaves U+FFFD for damage, without a word.
    pub decoded_from: Option<&'static str>,
}

/// The text made so far, and the line that it has reached.
pub(super) struct Output<'a> {
    pub text: &'a mut Vec<u8>,
    pub notes: &'a mut Notes,
    pub line: u64,
}

impl Scrubber {
    /// Takes note of text that went past unchanged.
    pub fn passed(&mut self, text: &[u8]) {
        if let Some(&last) = text.last() {
            self.is_mid_line = last != b'\n';
            self.is_in_nul_run = false;
        }
    }

    fn copy(&mut self, text: &[u8], output: &mut Output<'_>) {
        self.passed(text);
        output.line += count_lines(text);
        output.text.extend_from_slice(text);
    }

    fn replace(&mut self, message: impl std::fmt::Display, output: &mut Output<'_>) {
        output.notes.warn(WarningKind::Encoding, output.line, message);
        self.copy(REPLACEMENT, output);
    }

    /// Returns the tail that cannot be judged until more has been read.
    pub fn scrub<'a>(&mut self, raw: &'a [u8], is_last: bool, output: &mut Output<'_>) -> &'a [u8] {
        let mut rest = raw;
        while !rest.is_empty() {
            let (valid, invalid_length) = match str::from_utf8(rest) {
                Ok(_) => (rest.len(), None),
                Err(error) => (error.valid_up_to(), error.error_len()),
            };
            let is_final = is_last || invalid_length.is_some();
            let held = self.scrub_valid(&rest[..valid], is_final, output);
            if !is_final {
                return &rest[valid - held..];
            }
            if valid < rest.len() {
                let message = "a byte that is not UTF-8 became U+FFFD; --encoding LABEL reads another encoding";
                self.replace(message, output);
            }
            rest = &rest[invalid_length.map_or(rest.len(), |length| valid + length)..];
        }
        rest
    }

    /// Returns the length of the tail that it holds back.
    fn scrub_valid(&mut self, mut rest: &[u8], is_final: bool, output: &mut Output<'_>) -> usize {
        while let Some(at) = memchr::memchr3(0, ESCAPE, BOM.as_bytes()[0], rest) {
            self.copy(&rest[..at], output);
            rest = &rest[at..];
            let dropped = match rest {
                [0, ..] if self.is_in_nul_run => rest.iter().take_while(|&&byte| byte == 0).count(),
                [0] if !is_final => return 1,
                [0, 0, ..] => {
                    self.start_nul_run(output);
                    2
                }
                [0, ..] => {
                    self.replace("a NUL byte became U+FFFD", output);
                    1
                }
                [ESCAPE, ..] => match escape_at(rest) {
                    Escape::Whole(length) => length,
                    Escape::Unfinished if !is_final => return rest.len(),
                    _ => 0,
                },
                _ if let Some(encoding) = self.decoded_from
                    && rest.starts_with(REPLACEMENT) =>
                {
                    self.replace(
                        format_args!("bytes that are not {encoding} became U+FFFD"),
                        output,
                    );
                    REPLACEMENT.len()
                }
                // Joined files have a mark at the start of each.
                _ if !self.is_mid_line && rest.starts_with(BOM.as_bytes()) => BOM.len(),
                _ => 0,
            };
            if dropped == 0 {
                self.copy(&rest[..1], output);
            }
            rest = &rest[dropped.max(1)..];
        }
        self.copy(rest, output);
        0
    }

    fn start_nul_run(&mut self, output: &mut Output<'_>) {
        let message = "a run of NUL bytes: what was written here is lost";
        output.notes.warn(WarningKind::Encoding, output.line, message);
        if self.is_mid_line {
            output.text.push(HOLE);
            self.has_made_holes = true;
        }
        self.is_in_nul_run = true;
    }
}
