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
use crate::engine::{Builder, Flag, Verdict, parse_in_shards};
use crate::input::{Head, Input};
use crate::model::Metric;
use crate::scan::bytes::is_digits;

declare_format! {
    name: "dtrace",
    description: "DTrace stack aggregation",
    command: "dtrace -x ustackframes=100 \
              -n 'profile-997 /pid == $target/ { @[ustack()] = count(); }' -c ./app",
    metrics: &[Metric::new("samples", "samples")],
    parts: [Module],
    properties: [PadsItsLines],
    threads: nthreads,
    flags: [
        Flag::switch("includeoffset", "keep the offsets of callers")
            => |options, _| options.includeoffset = true,
    ],
}

declare_options! {
    /// `samples`, the only one.
    metric,
    threads: nthreads,
    /// Keep the `+0x1f` of every frame but the leaf.
    pub includeoffset: bool,
}

fn sniff(head: &Head<'_>) -> Verdict {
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

fn parse(options: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    out.offer(INFO.metrics)?;
    out.list_zeros();
    let mut parser = parser::Parser::new(options.includeoffset);
    parse_in_shards(&mut parser, input, out)
}
