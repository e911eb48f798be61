//! What a build log or a message puts around every line of a profile: a timestamp, indentation, or
//! a Markdown fence. Lines keep their numbers when it is taken off.

use std::io::{self, BufRead, Cursor, Read};

use crate::scan::bytes::{common_prefix, contains, lines, rsplit_once};

const BOM: &[u8] = "\u{FEFF}".as_bytes();
const BLOCK_BYTES: usize = 64 << 10;
/// `gh run view --log` puts the job and the step before the time.
const LONGEST_JOB_BYTES: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Wrapping {
    has_timestamps: bool,
    indent: Vec<u8>,
    has_fences: bool,
}

/// What follows `shape`, in which `0` stands for any digit.
fn after_shape<'a>(text: &'a [u8], shape: &str) -> Option<&'a [u8]> {
    let (start, rest) = text.split_at_checked(shape.len())?;
    let fits = |(&byte, wanted): (&u8, u8)| {
        if wanted == b'0' { byte.is_ascii_digit() } else { byte == wanted }
    };
    start.iter().zip(shape.bytes()).all(fits).then_some(rest)
}

fn after_any<'a>(text: &'a [u8], shapes: &[&str]) -> &'a [u8] {
    shapes.iter().find_map(|shape| after_shape(text, shape)).unwrap_or(text)
}

/// What follows a time such as `2026-03-01T10:20:30.123Z` or `[10:20:30]`, and one space.
fn after_time(line: &[u8]) -> Option<&[u8]> {
    let text = after_any(after_any(line, &["["]), &["0000-00-00T", "0000-00-00 ", "0000/00/00 "]);
    let mut rest = after_shape(text, "00:00:00")?;
    if let [b'.' | b',', fraction @ ..] = rest {
        rest = &fraction[fraction.iter().take_while(|byte| byte.is_ascii_digit()).count()..];
    }
    rest = after_any(after_any(rest, &["Z", "+00:00", "-00:00", "+0000", "-0000"]), &["]"]);
    // GitLab adds the number and kind of the stream.
    match after_any(rest, &[" 00O", " 00E"]) {
        [b' ', rest @ ..] | rest @ ([] | [b'\r' | b'\n', ..]) => Some(rest),
        _ => None,
    }
}

fn after_timestamp(line: &[u8]) -> Option<&[u8]> {
    after_time(line).or_else(|| {
        let mut tabs = memchr::memchr_iter(b'\t', &line[..line.len().min(LONGEST_JOB_BYTES)]);
        let rest = &line[tabs.nth(1)? + 1..];
        after_time(rest.strip_prefix(BOM).unwrap_or(rest))
    })
}

fn is_fence(line: &[u8]) -> bool {
    let line = line.trim_ascii();
    let marks = line.iter().take_while(|byte| b"`~".contains(byte)).count();
    marks >= 3 && line[marks..].iter().all(|byte| byte.is_ascii_alphabetic() || *byte == b'-')
}

fn indent_of(line: &[u8]) -> &[u8] {
    &line[..line.iter().take_while(|byte| b" \t".contains(byte)).count()]
}

impl Wrapping {
    /// What the lines at the start of an input have in common, if anything. With `skips_prose`, lines
    /// without indentation are taken to be around the profile, and not in it.
    pub fn of(start: &[u8], skips_prose: bool) -> Option<Self> {
        let whole = rsplit_once(start, b'\n').map_or(start, |(whole, _)| whole);
        let filled = lines(whole).filter(|line| !line.trim_ascii().is_empty());
        // Most inputs are settled by their first lines, and by one search.
        let may_have_fences = ["```", "~~~"].iter().any(|marks| contains(whole, marks));
        let first = filled.clone().take(20);
        let has_timestamps = 2 * first.clone().filter_map(after_timestamp).count() > first.count();
        let bare = filled
            .map(|line| has_timestamps.then(|| after_timestamp(line)).flatten().unwrap_or(line));
        let has_fences = may_have_fences && bare.clone().any(is_fence);

        let content = bare.filter(|line| !line.trim_ascii().is_empty() && !is_fence(line));
        let mut indents =
            content.map(indent_of).filter(|indent| !skips_prose || !indent.is_empty());
        let first = indents.next().filter(|first| !first.is_empty());
        let shared = first.and_then(|first| {
            indents.try_fold(first, |shared, next| {
                Some(&shared[..common_prefix(shared, next)]).filter(|it| !it.is_empty())
            })
        });
        let wrapping =
            Self { has_timestamps, indent: shared.unwrap_or_default().to_vec(), has_fences };
        (wrapping != Self::default()).then_some(wrapping)
    }

    /// Whether it is only spaces that a format may have written itself, to align its columns.
    pub fn could_be_padding(&self, start: &[u8]) -> bool {
        let precedes_tab = |line: &[u8]| {
            line.strip_prefix(&self.indent[..]).is_some_and(|rest| rest.starts_with(b"\t"))
        };
        !self.has_timestamps
            && !self.has_fences
            && !self.indent.contains(&b'\t')
            && !lines(start).any(precedes_tab)
    }

    fn strip<'a>(&self, line: &'a [u8]) -> &'a [u8] {
        let line = line.strip_prefix(BOM).unwrap_or(line);
        let line = self.has_timestamps.then(|| after_timestamp(line)).flatten().unwrap_or(line);
        match self.has_fences && is_fence(line) {
            true => b"\n",
            false => line.strip_prefix(&self.indent[..]).unwrap_or(line),
        }
    }

    pub(super) fn remove_from(self, text: impl BufRead) -> impl Read {
        Unwrapped {
            text,
            wrapping: self,
            block: Cursor::default(),
            line: Vec::new(),
            is_mid_line: false,
        }
    }
}

struct Unwrapped<R> {
    text: R,
    wrapping: Wrapping,
    block: Cursor<Vec<u8>>,
    /// A long one comes in several pieces.
    line: Vec<u8>,
    is_mid_line: bool,
}

impl<R: BufRead> Read for Unwrapped<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.block.position() == self.block.get_ref().len() as u64 {
            self.block.set_position(0);
            let block = self.block.get_mut();
            block.clear();
            while block.len() < BLOCK_BYTES {
                self.line.clear();
                if (&mut self.text).take(BLOCK_BYTES as u64).read_until(b'\n', &mut self.line)? == 0
                {
                    break;
                }
                let is_start =
                    !std::mem::replace(&mut self.is_mid_line, !self.line.ends_with(b"\n"));
                block.extend_from_slice(if is_start {
                    self.wrapping.strip(&self.line)
                } else {
                    &self.line
                });
            }
        }
        self.block.read(into)
    }
}
