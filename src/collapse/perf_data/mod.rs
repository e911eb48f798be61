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

mod file;
mod folding;
mod gaps;
mod machine;
mod memory;
mod modules;
mod replay;
mod sites;
mod symbols;
mod unwind;

use std::io::Read;

pub use crate::collapse::shared::perf::Options;
use crate::collapse::shared::perf::{RECORDING_MAGIC, declare_perf_format};
use crate::diagnostics::{ErrorKind, Result};
use crate::engine::{Format, Verdict};
use crate::input::{Head, Input};
use crate::model::Profile;
use file::{Description, PIPE_HEADER_BYTES, Stream};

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
    traits: [MeasuresCpuTime, IsByproduct],
    flags: [
        Flag::valued("symfs", "DIR", "look for the recorded machine's files under this directory")
            => |options, directory| options.symfs = Some(directory.into()),
        Flag::switch("inline", "add inlined functions, from debug information")
            => |options, _| options.inline = true,
    ],
}

impl Format for Folder {
    fn name(&self) -> &'static str {
        INFO.name
    }

    fn sniff(&self, head: &Head<'_>) -> Verdict {
        match head.raw() {
            raw if raw.starts_with(RECORDING_MAGIC) || file::is_big_endian(raw) => Verdict::Certain,
            raw if RECORDING_MAGIC.starts_with(raw) => Verdict::from_signature(false, head),
            _ => Verdict::No,
        }
    }

    fn parse(&self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
        let options = &self.options;
        if let Some(symfs) = options.symfs.as_ref().filter(|symfs| !symfs.is_dir()) {
            let cause = format!("--symfs {} is not a directory", symfs.display());
            return Err(ErrorKind::InvalidOption(cause).into());
        }
        let metric = profile.choose_named_metric(options.metric.as_deref(), INFO.metrics)?;
        profile.offer_extras(INFO.metrics);
        let (wants_periods, threads) = (metric == "period", input.use_threads(options.nthreads));
        if file::is_pipe(input.first_bytes(PIPE_HEADER_BYTES)?)? {
            let mut records = input.raw_bytes()?;
            records.read_exact(&mut [0; PIPE_HEADER_BYTES])?;
            let stream =
                Stream::new(Description::default(), &mut records, PIPE_HEADER_BYTES as u64);
            return replay::fold(stream, options, wants_periods, threads, profile);
        }
        // Build ids and the events' names are at the end.
        let mut whole = input.seekable()?;
        let (description, range) = file::read_header(&mut whole, &mut profile.notes)?;
        let mut records = whole.take(range.end - range.start);
        let stream = Stream::new(description, &mut records, range.start);
        replay::fold(stream, options, wants_periods, threads, profile)
    }
}
