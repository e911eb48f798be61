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

mod events;
mod frame;
mod header;
mod parser;

use std::sync::Arc;

use super::{DEFAULT_NTHREADS, FormatInfo, Metric};
use crate::parallel::parse_in_shards;
use crate::scan::bytes::{is_digits, words};
use crate::{Error, Format, Head, Input, Profile, Result, Verdict};
use header::{Header, SIDE_BAND};
use parser::Parser;

const RECORDING_MAGIC: &[u8] = b"PERFILE2";
/// How many of perf's own warnings may precede the first sample.
const LINES_SNIFFED: usize = 20;

pub(super) const INFO: FormatInfo = FormatInfo {
    name: "perf",
    description: "Linux perf samples, as text",
    command: "perf record -g ./app && perf script",
    metrics: &[Metric::new("period", "EVENT"), Metric::new("samples", "samples")],
    build: |all| {
        let (metric, nthreads) = (all.metric.clone(), all.nthreads);
        Arc::new(Folder::from(Options { metric, nthreads, ..Options::default() }))
    },
};

/// How to fold `perf script` output.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Mark frames of JIT-compiled code with `_[j]`.
    pub annotate_jit: bool,
    /// Mark kernel frames with `_[k]`.
    pub annotate_kernel: bool,
    /// Show the address of a frame that has no symbol.
    pub include_addrs: bool,
    /// Make the root `COMM-PID`.
    pub include_pid: bool,
    /// Make the root `COMM-PID/TID`.
    pub include_tid: bool,
    /// Leave the root out, so that threads merge.
    pub no_comm: bool,
    /// The event to fold. The default is that of the first sample.
    pub event_filter: Option<String>,
    /// Functions at which a stack starts: their callers are dropped.
    pub skip_after: Vec<String>,
    /// The most threads to use.
    pub nthreads: usize,
    /// `period` (the default) or `samples`.
    pub metric: Option<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            annotate_jit: false,
            annotate_kernel: false,
            include_addrs: false,
            include_pid: false,
            include_tid: false,
            no_comm: false,
            event_filter: None,
            skip_after: Vec::new(),
            nthreads: *DEFAULT_NTHREADS,
            metric: None,
        }
    }
}

declare_folder!();

fn has_sample(head: &Head<'_>) -> bool {
    let mut lines = head.lines().map(<[u8]>::trim_ascii_end).peekable();
    let mut budget = 0..LINES_SNIFFED;
    while let Some(line) = lines.next() {
        if line.starts_with(b"# ========")
            && lines.peek().is_some_and(|l| l.starts_with(b"# captured on"))
        {
            return true;
        }
        if line.is_empty() || line.starts_with(b"#") || line.starts_with(SIDE_BAND) {
            continue;
        }
        let has_frame = |header: Header<'_>| {
            frame::starts_with_address(header.tail)
                || lines.peek().is_some_and(|next| frame::is_frame_line(next))
        };
        // A folded stack can hold anything that a header does.
        let is_folded = line.contains(&b';') && words(line).next_back().is_some_and(is_digits);
        if budget.next().is_none() {
            break;
        } else if !is_folded
            && (Header::timed(line).is_some() || Header::untimed(line).is_some_and(has_frame))
        {
            return true;
        }
    }
    false
}

impl Format for Folder {
    fn name(&self) -> &'static str {
        INFO.name
    }

    fn sniff(&self, head: &Head<'_>) -> Verdict {
        Verdict::from_signature(head.raw().starts_with(RECORDING_MAGIC) || has_sample(head), head)
    }

    fn parse(&self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
        if input.head(RECORDING_MAGIC.len())?.raw() == RECORDING_MAGIC {
            let cause = "this is a binary perf.data file; fold the output of `perf script -i FILE`";
            return Err(Error::malformed(cause));
        }
        let metric = profile.choose_metric(self.options.metric.as_deref(), INFO.metrics)?;
        let mut parser = Parser::new(&self.options, metric == "period");
        parse_in_shards(&mut parser, input, profile, self.options.nthreads)?;
        parser.finish(profile)
    }
}
