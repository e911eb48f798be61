//! The fields of `perf script -F` that say nothing about the stack, and headers that lack the usual ones.
//!
//! perf prints an address right-aligned in 16 places, which tells it from a name or a number.

use super::header::{ADDRESS_WIDTH, Header, PERIOD_WIDTH, is_time, thread_ids};
use crate::scan::bytes::{first_word, is_digits, is_hex, leading_spaces, rsplit_once};

const LINES_JUDGED: usize = 40;

#[derive(Clone, Copy)]
struct Word<'a> {
    text: &'a [u8],
    /// Where the blanks before it start, and where it ends.
    from: usize,
    to: usize,
}

impl Word<'_> {
    /// With the blank before it, which the first word of a line lacks.
    fn width(&self) -> usize {
        self.to - self.from + usize::from(self.from == 0)
    }

    fn is_address(&self) -> bool {
        self.width() >= ADDRESS_WIDTH && is_hex(self.text)
    }

    /// Whether it starts registers, an instruction, a page size or a branch stack.
    fn starts_trailer(&self) -> bool {
        let is_size =
            matches!(self.text, [digits @ .., b'B' | b'K' | b'M' | b'G'] if is_digits(digits));
        let is_branch =
            self.text.split(|&byte| byte == b'/').any(|part| matches!(part, b"P" | b"M" | b"-"))
                && memchr::memchr_iter(b'/', self.text).count() >= 4;
        is_size
            || is_branch
            || self.text.starts_with(b"ABI:")
            || matches!(self.text, b"N/A" | b"insn:" | b"ilen:" | b"IPC:")
    }
}

fn words(line: &[u8]) -> impl Iterator<Item = Word<'_>> + Clone {
    let mut rest = line;
    std::iter::from_fn(move || {
        let text;
        let from = line.len() - rest.len();
        (text, rest) = first_word(rest);
        (!text.is_empty()).then(|| Word { text, from, to: line.len() - rest.len() })
    })
}

/// Whether a line holds the fields that follow a call chain, in place of the empty line.
pub(super) fn is_trailer(line: &[u8]) -> bool {
    let mut words =
        words(line).skip_while(|word| word.width() + 1 >= ADDRESS_WIDTH && is_hex(word.text));
    matches!(line, [b' ', ..] | [b'\t', b' ', b'I', ..])
        && words.next().is_none_or(|word| word.starts_trailer() || word.text.starts_with(b"/"))
        && !is_full_source_path(line)
}

/// With `--full-source-path`, a location starts as the name of a cgroup does.
fn is_full_source_path(line: &[u8]) -> bool {
    let line_number = rsplit_once(line, b':').map(|it| first_word(it.1).0);
    line.starts_with(b"  /") && line_number.is_some_and(is_digits)
}

/// A `-F +srcline` location.
pub(super) fn is_source_line(line: &[u8]) -> bool {
    leading_spaces(line) == 2
}

/// A line of `-F +srccode`.
pub(super) fn is_source_code(line: &[u8]) -> bool {
    matches!(line, [b'|', b'0'..=b'9', ..])
}

/// Whether a line is a frame exactly as perf aligns it.
pub(super) fn is_aligned_frame(line: &[u8]) -> bool {
    line.starts_with(b"\t") && words(line).next().is_some_and(|word| word.is_address())
}

/// The sampled frame in the rest of a header, between a data address, a weight or the like and a trailer.
#[inline]
pub(super) fn frame_in(tail: &[u8]) -> &[u8] {
    let rest = first_word(tail).1;
    if rest.is_empty() || (rest.ends_with(b")") && memchr::memchr_iter(b' ', rest).count() == 2) {
        return tail;
    }
    let is_symbol = |word: &Word<'_>| {
        !word.is_address() && !word.starts_trailer() && !word.text.starts_with(b"|")
    };
    let pairs = words(tail).zip(words(tail).skip(1));
    let Some((address, symbol)) =
        pairs.filter(|(address, next)| address.is_address() && is_symbol(next)).last()
    else {
        return tail;
    };
    let end = words(tail).find(|word| word.from >= symbol.to && !is_symbol(word));
    &tail[address.from..end.map_or(tail.len(), |word| word.from)]
}

/// Whether what [`frame_in`] found cannot be a tracepoint's payload, which may well hold a number
/// of 16 digits and a word. A frame has a module, or more blanks before it.
pub(super) fn is_surely_frame(text: &[u8], module: Option<&[u8]>) -> bool {
    matches!(module, Some([b'/' | b'[', ..]))
        || words(text).next().is_some_and(|word| word.to > ADDRESS_WIDTH)
}

/// Reads a header with any choice of fields, by taking them off its end. Nearly any line passes for
/// one, so this is only for a recording in which the usual rules find none.
pub(super) fn any_header(line: &[u8]) -> Header<'_> {
    let is_event = |word: &Word<'_>| word.text.ends_with(b":") && !is_time(word.text);
    let last = words(line).find(|word| is_event(word) || word.is_address());
    let mut header = Header::default();
    match last {
        Some(word) if is_event(&word) => {
            (header.event, header.tail) = (&word.text[..word.text.len() - 1], &line[word.to..])
        }
        Some(word) => header.tail = &line[word.from..],
        None => {}
    }
    let mut rest = &line[..last.map_or(line.len(), |word| word.from)];
    let mut take = |fits: &dyn Fn(Word<'_>, &[u8]) -> bool| {
        let word = words(rest).last().filter(|&word| fits(word, &rest[..word.from]))?;
        rest = &rest[..word.from];
        Some(word.text)
    };
    let is_cpu = |text: &[u8]| matches!(text, [b'[', number @ .., b']'] if is_digits(number));
    let has_digits_around = |text: &[u8], mark: u8| {
        text.split(|&byte| byte == mark)
            .map(|it| it.first().is_some_and(u8::is_ascii_digit))
            .eq([true; 3])
    };

    header.period =
        take(&|word, _| is_digits(word.text) && word.width() >= PERIOD_WIDTH).unwrap_or_default();
    header.time = take(&|word, _| is_time(word.text)).unwrap_or_default();
    if take(&|word, _| has_digits_around(word.text, b':')).is_some() {
        take(&|word, _| has_digits_around(word.text, b'-'));
    }
    // The letters of `-F +misc` could be the end of a thread's name, unless an id comes first.
    take(&|word, before| {
        let follows_id =
            words(before).last().is_some_and(|it| is_cpu(it.text) || thread_ids(it.text).is_some());
        follows_id && word.text.iter().all(|letter| b"KUHGgMESp".contains(letter))
    });
    header.cpu = take(&|word, _| is_cpu(word.text)).map_or(b"", |cpu| &cpu[1..cpu.len() - 1]);
    (header.pid, header.tid) =
        take(&|word, _| thread_ids(word.text).is_some()).and_then(thread_ids).unwrap_or_default();
    Header { comm: rest.trim_ascii(), ..header }
}

/// Whether a line ends in the sampled frame. A table's long number or hash has no padding before it.
pub(super) fn has_own_frame(line: &[u8]) -> bool {
    let mut tail = words(any_header(line).tail);
    let is_padded =
        |it: &Word<'_>| it.text.len() + 1 < ADDRESS_WIDTH || it.text.starts_with(b"ffff");
    !line.contains(&b'\t')
        && tail.next().is_some_and(|address| address.is_address() && is_padded(&address))
        && tail.next().is_some_and(|symbol| !symbol.is_address())
}

/// Whether the samples at the start of an input need [`any_header`].
pub(super) fn has_unusual_headers<'a>(lines: impl Iterator<Item = &'a [u8]> + Clone) -> bool {
    let lines = lines.map(<[u8]>::trim_ascii_end).filter(|line| !line.starts_with(b"#"));
    let below = lines.clone().skip(1).chain([&b""[..]]);
    let is_header = |&(line, below): &(&[u8], &[u8])| {
        let has_call_chain = is_aligned_frame(below)
            && (!is_source_line(line) || !line.contains(&b':') || line.ends_with(b":"));
        !line.starts_with(b"\t") && (has_call_chain || has_own_frame(line))
    };
    let is_unusual = |(line, _): (&[u8], &[u8])| {
        let any = any_header(line);
        Header::timed(line).is_none()
            && Header::untimed(line).is_none_or(|usual| {
                let misses_period = usual.period.is_empty() && !any.period.is_empty();
                let misreads_name = usual.comm != any.comm
                    && (!any.time.is_empty() || !any.tail.is_empty() && any.event.is_empty());
                misses_period || misreads_name
            })
    };
    let mut headers = lines.zip(below).take(LINES_JUDGED).filter(is_header).peekable();
    headers.peek().is_some() && headers.all(is_unusual)
}
