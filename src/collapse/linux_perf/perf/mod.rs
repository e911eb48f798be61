//! The text of Linux `perf script`, and of simpleperf's `report_sample.py`.
//!
//! ```
//! use collapse_any::collapse::{Collapse, perf};
//!
//! let script = "\
//! pool 1  9301/9302 [001] 1548.043433:   1010 cpu-clock:
//! \t15ee geo::Box<int>::fill(int)+0xc (/opt/My App (v2)/shapes)
//! \t2724a [unknown] (/usr/lib/libc.so.6)
//!
//! ";
//! let mut options = perf::Options::default();
//! options.include_pid = true;
//! let mut folded = Vec::new();
//! perf::Folder::from(options).collapse(script.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"pool_1-9301;[libc.so.6];geo::Box<int>::fill 1010\n");
//! # Ok::<(), std::io::Error>(())
//! ```

mod fields;
mod frame;
mod header;
mod parser;
mod sources;

pub use crate::collapse::linux_perf::options::Options;
use crate::collapse::linux_perf::options::declare_perf_format;
use crate::diagnostics::{Error, Result};
use crate::engine::{Builder, Verdict, parse_in_shards};
use crate::input::{Head, Input};
use crate::recording::PERF_MAGIC;
use header::{Header, SIDE_BAND};
use parser::Parser;

/// How many of perf's own warnings may precede the first sample.
const LINES_SNIFFED: usize = 20;

declare_perf_format! {
    name: "perf",
    description: "Linux perf samples, as text",
    command: "perf record -g ./app && perf script",
    parts: [
        Module: "run `perf script` with `-F +dso`",
        File: "run `perf script -F +srcline` on a program with debug information",
        Line: "run `perf script -F +srcline` on a program with debug information",
        Thread: "run `perf script` with `-F +comm`",
        Label: "run `perf script` with `-F +pid,+tid,+cpu`",
        Time: "run `perf script` with `-F +time`",
    ],
    properties: [PadsItsLines],
}

/// A sample with a frame is a signature. A header alone is only a few numbers in the right places.
fn judge_samples(head: &Head<'_>) -> Verdict {
    let mut lines = head.lines().map(<[u8]>::trim_ascii_end).peekable();
    let (mut budget, mut has_header) = (0..LINES_SNIFFED, false);
    while let Some(line) = lines.next() {
        let next = lines.peek().copied().unwrap_or_default();
        if line.starts_with(b"# ========") && next.starts_with(b"# captured on") {
            return Verdict::Certain;
        }
        if line.is_empty() || line.starts_with(b"#") || line.starts_with(SIDE_BAND) {
            continue;
        }
        if budget.next().is_none() {
            break;
        }
        if fields::is_aligned_frame(line) && fields::is_aligned_frame(next) {
            return Verdict::Certain;
        }
        let Some(header) = Header::timed(line).or_else(|| Header::untimed(line)) else { continue };
        if frame::is_frame_line(next) || frame::is_frame_line(header.tail) {
            return Verdict::Certain;
        }
        has_header |= frame::starts_with_address(header.tail)
            || !header.time.is_empty() && (!header.event.is_empty() || header.tail.is_empty());
    }
    Verdict::from_signature(has_header || fields::has_unusual_headers(head.lines()), head)
        .weakened()
}

fn sniff(head: &Head<'_>) -> Verdict {
    match head.raw().starts_with(PERF_MAGIC) {
        // Where no other format reads it, `parse` says what to do.
        true => Verdict::Plausible,
        false => judge_samples(head),
    }
}

fn parse(options: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    if input.first_bytes(PERF_MAGIC.len())? == PERF_MAGIC {
        let cause = "this is a binary perf.data file; fold the output of `perf script -i FILE`";
        return Err(Error::malformed(cause).into_no_profile());
    }
    out.offer(INFO.metrics)?;
    out.list_zeros();
    let has_unusual_headers = fields::has_unusual_headers(input.head(16 << 10)?.lines());

    let mut parser = Parser::new(options, out, has_unusual_headers);
    parse_in_shards(&mut parser, input, out)?;
    parser.finish(out)
}
