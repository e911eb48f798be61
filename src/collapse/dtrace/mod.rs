//! Stack aggregations as DTrace prints them.
//!
//! ```text
//! dtrace -x ustackframes=100 -n 'profile-997 /pid == $target/ { @[ustack()] = count(); }' -c ./app
//! ```
//!
//! ```
//! use collapse_any::collapse::{Collapse, dtrace};
//!
//! let stacks = "\n  libc.so.1`write+0x15\n  app`Log::flush(int)+0x2c\n     12\n";
//! let mut folded = Vec::new();
//! dtrace::Folder::default().collapse(stacks.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"app`Log::flush;libc.so.1`write 12\n");
//! # Ok::<(), std::io::Error>(())
//! ```

mod line;
mod parser;

use crate::diagnostics::Result;
use crate::engine::{DEFAULT_NTHREADS, Flag, Format, Verdict, parse_in_shards};
use crate::input::{Head, Input};
use crate::model::{Metric, Profile};
use crate::scan::bytes::is_digits;

declare_format! {
    name: "dtrace",
    description: "DTrace stack aggregation",
    command: "dtrace -x ustackframes=100 \
              -n 'profile-997 /pid == $target/ { @[ustack()] = count(); }' -c ./app",
    metrics: &[Metric::new("samples", "samples")],
    parts: [Module],
    traits: [PadsItsLines],
    threads: nthreads,
    flags: [
        Flag::switch("includeoffset", "keep the offsets of callers")
            => |options, _| options.includeoffset = true,
    ],
}

/// How to fold DTrace output.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Keep the `+0x1f` of every frame but the leaf.
    pub includeoffset: bool,
    /// The most threads to use.
    pub nthreads: usize,
    /// `samples`, the only one.
    pub metric: Option<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self { includeoffset: false, nthreads: *DEFAULT_NTHREADS, metric: None }
    }
}

impl Format for Folder {
    fn name(&self) -> &'static str {
        INFO.name
    }

    fn sniff(&self, head: &Head<'_>) -> Verdict {
        let filled = head.lines().map(<[u8]>::trim_ascii).filter(|text| !text.is_empty());
        let ends_stack = |(frame, count): (&[u8], &[u8])| {
            is_digits(count.trim_ascii())
                && frame.first().is_some_and(u8::is_ascii_whitespace)
                && line::looks_like_frame(frame.trim_ascii())
        };
        let is_found = filled.take(10).any(line::is_probe_header)
            || head.lines().zip(head.lines().skip(1)).take(1000).any(ends_stack);
        Verdict::from_signature(is_found, head)
    }

    fn parse(&self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
        profile.choose_named_metric(self.options.metric.as_deref(), INFO.metrics)?;
        let mut parser = parser::Parser::new(self.options.includeoffset);
        parse_in_shards(&mut parser, input, profile, self.options.nthreads)
    }
}
