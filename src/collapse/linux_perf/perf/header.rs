//! The line that opens a sample.
//!
//! ```text
//! timed:    COMM  [PID/]TID  [[CPU]]  [FLAGS]  SECONDS.FRACTION:  [PERIOD] [EVENT:] [TAIL]
//! untimed:  COMM  [PID/]TID  [[CPU]]  [[PERIOD] EVENT: [TAIL]]
//! ```
//!
//! COMM may hold blanks and digits, so the shortest one for which the rest fits is taken.

use super::frame::starts_with_address;
use crate::scan::bytes::{first_word, is_digits, split_last_word};
use crate::scan::number;

/// Starts the name of an mmap, comm, switch or lost record.
pub(super) const SIDE_BAND: &[u8] = b"PERF_RECORD_";

/// perf pads a period to 10 places and an address to 16, each after a blank. That tells thread
/// `pool 1` with a TID from thread `pool` with a period, and a period from an address.
pub(super) const PERIOD_WIDTH: usize = 11;
pub(super) const ADDRESS_WIDTH: usize = 17;

/// Absent parts are empty.
#[derive(Clone, Copy, Default)]
pub(super) struct Header<'a> {
    pub comm: &'a [u8],
    pub pid: &'a [u8],
    pub tid: &'a [u8],
    /// As written, and so perhaps damaged.
    pub period: &'a [u8],
    /// Without its colon.
    pub event: &'a [u8],
    pub tail: &'a [u8],
    pub cpu: &'a [u8],
    /// Seconds, with their colon.
    pub time: &'a [u8],
}

/// The event that a line of `perf script --header` declares. Its name may hold commas.
pub(super) fn declared_event(comment: &[u8]) -> Option<&[u8]> {
    let rest = comment.strip_prefix(b"# event : name = ")?;
    Some(&rest[..memchr::memmem::find(rest, b", ").unwrap_or(rest.len())])
}

/// Splits `PID/TID` or `TID`.
#[inline]
pub(super) fn thread_ids(word: &[u8]) -> Option<(&[u8], &[u8])> {
    let is_id = |id: &[u8]| is_digits(id) || id == b"-1";
    if !matches!(word, [b'0'..=b'9' | b'-', ..]) {
        return None;
    }
    match word.iter().position(|&byte| byte == b'/') {
        Some(at) => Some((&word[..at], &word[at + 1..])).filter(|ids| is_id(ids.0) && is_id(ids.1)),
        None => is_id(word).then_some((b"", word)),
    }
}

/// Whether `word` is `SECONDS.FRACTION:`.
#[inline]
pub(super) fn is_time(word: &[u8]) -> bool {
    let seconds = word.iter().take_while(|byte| byte.is_ascii_digit()).count();
    seconds > 0 && matches!(&word[seconds..], [b'.', fraction @ .., b':'] if is_digits(fraction))
}

impl<'a> Header<'a> {
    /// Tries each word that could be the TID: `fit` gets what follows it and its `[CPU]`.
    #[inline]
    fn search(line: &'a [u8], mut fit: impl FnMut(Self, &'a [u8]) -> Option<Self>) -> Option<Self> {
        let mut rest = line;
        while !rest.is_empty() {
            let comm = &line[..line.len() - rest.len()];
            let word;
            (word, rest) = first_word(rest);
            let Some((pid, tid)) = thread_ids(word) else { continue };
            let (cpu, after_cpu) = match rest.trim_ascii_start() {
                cpu @ [b'[', ..] => match first_word(cpu) {
                    ([_, number @ .., b']'], after) if is_digits(number) => (number, after),
                    // The sample does not say.
                    (b"[-01]", after) => (&b""[..], after),
                    _ => (&b""[..], rest),
                },
                _ => (&b""[..], rest),
            };
            let header = Self { comm: comm.trim_ascii(), pid, tid, cpu, ..Self::default() };
            if let Some(header) = fit(header, after_cpu) {
                return Some(header);
            }
        }
        None
    }

    #[inline]
    pub fn timed(line: &'a [u8]) -> Option<Self> {
        Self::search(line, |header, rest| {
            let (mut word, mut rest) = first_word(rest);
            if word.iter().all(u8::is_ascii_alphabetic) {
                (word, rest) = first_word(rest);
            }
            is_time(word).then(|| Self { time: word, ..header }.with_timed_rest(rest))
        })
    }

    #[inline]
    fn with_timed_rest(mut self, rest: &'a [u8]) -> Self {
        let (first, after_first) = first_word(rest);
        if let Some(event) = first.strip_suffix(b":") {
            return Self { event, tail: after_first, ..self };
        }
        let (second, after_second) = first_word(after_first);
        let (event, is_narrow) =
            (second.strip_suffix(b":"), rest.len() - after_first.len() < ADDRESS_WIDTH);
        let is_period = match is_digits(first) {
            true => is_narrow || event.is_some(),
            // Any other word where only a period can stand is a damaged one.
            false => {
                (event.is_some() || second.is_empty())
                    && !first.starts_with(SIDE_BAND)
                    && !starts_with_address(first)
            }
        };
        (self.period, self.event, self.tail) = match event {
            _ if !is_period => (&b""[..], &b""[..], rest),
            Some(event) => (first, event, after_second),
            None => (first, &b""[..], after_first),
        };
        self
    }

    pub fn untimed(line: &'a [u8]) -> Option<Self> {
        Self::search(line, |mut header, rest| {
            let (mut word, mut tail) = first_word(rest);
            if header.comm.is_empty() || word.is_empty() {
                return (!header.comm.is_empty()).then_some(header);
            }
            if word.starts_with(SIDE_BAND) {
                return Some(Self { event: word, ..header });
            }
            // With `-F -tid`, the period was taken for the TID and the time for part of COMM.
            if let Some((comm, time)) =
                split_last_word(header.comm).filter(|(_, last)| is_time(last))
            {
                let time_end = line.len() - line.trim_ascii_start().len() + comm.len() + time.len();
                let header = Self { comm: comm.trim_ascii(), time, ..Self::default() };
                return Some(header.with_timed_rest(&line[time_end..]));
            }
            if is_digits(word) && rest.len() - tail.len() >= PERIOD_WIDTH {
                header.period = word;
                (word, tail) = first_word(tail);
            }
            Some(Self { event: word.strip_suffix(b":")?, tail, ..header })
        })
    }

    /// Only a name and a number, like any line of chatter that ends in a number.
    pub fn is_bare(&self) -> bool {
        self.time.is_empty() && self.event.is_empty()
    }

    /// How many samples a line of `--show-lost-events` reports.
    #[cold]
    pub fn lost_samples(&self) -> u64 {
        let count = self.tail.trim_ascii().strip_prefix(b"PERF_RECORD_LOST lost ");
        count.and_then(|count| number::unsigned(count).ok()).unwrap_or(0)
    }

    /// An mmap, comm, switch or lost record, or a line of `-F +metric`, which is no sample.
    #[inline]
    pub fn is_side_band(&self) -> bool {
        self.event.starts_with(SIDE_BAND)
            || self.event == b"metric"
            || self.tail.trim_ascii_start().starts_with(SIDE_BAND)
    }
}
