//! A recording of Linux perf, read without `perf`. It folds as the text of
//! `perf script --no-inline` does.
//!
//! Names come from the recorded programs' files, so reading one opens the paths that it names.
//!
//! ```
//! use collapse_any::{Format, Input, collapse::perf_data};
//!
//! let mut options = perf_data::Options::default();
//! options.symfs = Some("flamegraph-fixtures/perf-data/machine".into());
//! let input = Input::open("flamegraph-fixtures/perf-data/frame-pointers.data")?;
//! let profile = perf_data::Folder::from(options).read(input)?;
//! assert!(profile.stacks.iter().any(|(stack, _)| stack.ends_with("outer;inner")));
//! # Ok::<(), collapse_any::Error>(())
//! ```

mod folding;
mod gaps;

mod replay;
mod sites;

use std::io::Read;
use std::time::SystemTime;

pub use crate::collapse::linux_perf::options::Options;
use crate::collapse::linux_perf::options::declare_perf_format;
use crate::diagnostics::{ErrorKind, Result};
use crate::engine::{Builder, Flag, Verdict};
use crate::input::{Head, Input};
use crate::recording::PERF_MAGIC;
use crate::recording::perf::file::{self, Description, PIPE_HEADER_BYTES, Stream};

declare_perf_format! {
    name: "perf-data",
    description: "Linux perf recording",
    command: "perf record -g ./app",
    parts: [
        Module,
        File: "build the program with debug information",
        Line: "build the program with debug information",
        Thread,
        Label,
        Time: "record with `-T`",
    ],
    properties: [],
    flags: [
        Flag::valued("symfs", "DIR", "look for the recorded machine's files under this directory")
            => |options, directory| options.symfs = Some(directory.into()),
        Flag::switch("inline", "add inlined functions, from debug information")
            => |options, _| options.inline = true,
    ],
}

fn sniff(head: &Head<'_>) -> Verdict {
    match head.raw() {
        raw if raw.starts_with(PERF_MAGIC) || file::is_big_endian(raw) => Verdict::Certain,
        raw if PERF_MAGIC.starts_with(raw) => Verdict::from_signature(false, head),
        _ => Verdict::No,
    }
}

/// When the input was last written, if it is a file.
fn time_written(input: &Input<'_>) -> Option<SystemTime> {
    let path = input.name().map(|name| if name == "stdin" { "/dev/stdin" } else { name })?;
    std::fs::metadata(path).ok().filter(|it| it.is_file())?.modified().ok()
}

fn parse(options: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    if let Some(symfs) = options.symfs.as_ref().filter(|symfs| !symfs.is_dir()) {
        let cause = format!("--symfs {} is not a directory", symfs.display());
        return Err(ErrorKind::InvalidOption(cause).into());
    }
    out.offer(INFO.metrics)?;
    out.list_zeros();
    let written = time_written(input);
    if file::is_pipe(input.first_bytes(PIPE_HEADER_BYTES)?)? {
        let mut records = input.raw_bytes()?;
        records.read_exact(&mut [0; PIPE_HEADER_BYTES])?;
        let stream = Stream::new(Description::default(), &mut records, PIPE_HEADER_BYTES as u64);
        return replay::fold(stream, written, options, out);
    }
    // Build ids and the events' names are at the end.
    let mut whole = input.seekable()?;
    let (description, range) = file::read_header(&mut whole, &mut out.notes)?;
    let mut records = whole.take(range.end - range.start);
    let stream = Stream::new(description, &mut records, range.start);
    replay::fold(stream, written, options, out)
}
