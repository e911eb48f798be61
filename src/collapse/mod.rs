//! The [`Collapse`] trait, and one module for each format.
//!
//! Every module has a `Folder`, made with `Folder::default()` or `Folder::from(options)`.
//! [`guess::Folder`] detects the format.

#[macro_use]
mod declare;

pub mod bpftrace;
#[cfg(feature = "json")]
pub mod cargo_timings;
#[cfg(feature = "json")]
pub mod chrome_trace;
pub mod dtrace;
#[cfg(feature = "json")]
pub mod firefox;
pub mod folded;
pub mod gcc_time_report;
mod ghc;
pub mod heaptrack;
pub mod instruments;
#[cfg(feature = "jfr")]
pub mod jfr;
mod linux_perf;
pub mod ninja_log;
mod ocaml;
#[cfg(feature = "pprof")]
pub mod pprof;
mod python;
pub mod rustc_self_profile;
pub mod sample;
pub mod scala3_profile;
#[cfg(feature = "json")]
pub mod speedscope;
#[cfg(feature = "json")]
pub mod stackprof;
pub mod thread_dump;
#[cfg(feature = "json")]
mod v8;
mod valgrind;
pub mod vsprof;
pub mod vtune;
pub mod xctrace;
pub mod xml_timings;

pub use ghc::{ghc_eventlog, ghc_heap, ghc_timings, ghcprof};
pub use linux_perf::perf;
#[cfg(feature = "perf-data")]
pub use linux_perf::perf_data;
pub use ocaml::{ocaml_timings, pass_csv};
#[cfg(feature = "json")]
pub use python::pyinstrument;
pub use python::{importtime, pstats};
#[cfg(feature = "json")]
pub use v8::{cpuprofile, heapprofile};
#[cfg(feature = "json")]
pub use valgrind::dhat;
pub use valgrind::{callgrind, massif};

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;

// These live further along the flow of data, and are named here because inferno's users expect it.
pub use crate::detect::guess;
pub use crate::detect::registry::formats;
/// Merges direct recursion in folded stacks.
///
/// ```
/// use collapse_any::collapse::{Collapse, recursive};
///
/// let mut merged = Vec::new();
/// recursive::Folder::default().collapse(&b"a;b;b;b;c 1\na;b;c 2\n"[..], &mut merged)?;
/// assert_eq!(merged, b"a;b;c 3\n");
/// # Ok::<(), std::io::Error>(())
/// ```
pub mod recursive {
    pub use crate::transform::recursive::{Folder, Options};
}

pub use crate::engine::{DEFAULT_NTHREADS, Flag, FormatInfo, SplitBy, TimeRange};
pub use crate::model::{Detail, Metric, Part, Quantity};

use crate::engine::Format;
use crate::input::Input;
use crate::model::Occurrences;

/// Turns a profile into folded stacks. Every [`Format`] has it.
///
/// Warnings go to the `log` crate. Bad input is an [`io::Error`] of kind `InvalidData` with an
/// [`Error`](crate::Error) inside, and nothing has been written then.
pub trait Collapse {
    /// Reads all of `reader`, writes folded stacks to `writer`, and flushes it.
    fn collapse<R: BufRead, W: Write>(&mut self, reader: R, writer: W) -> io::Result<()>;

    /// Whether an input that starts with `input` has this format; `None` if more is needed.
    fn is_applicable(&mut self, input: &str) -> Option<bool>;

    /// Reads all of `reader`, and adds its stacks to those in `stacks`. So several folders can fill
    /// one map. After an error, such as a unit that differs from the map's, nothing was added.
    ///
    /// The default reads back the text that [`collapse`](Self::collapse) writes.
    fn collapse_into<R: BufRead>(&mut self, reader: R, stacks: &mut Occurrences) -> io::Result<()> {
        let mut text = Vec::new();
        self.collapse(reader, &mut text)?;
        let mut profile = folded::Folder::default().read(Input::new(&text[..])?)?;
        profile.notes.log();
        // Like stacks that the program inserts itself, these are in whatever unit the map has.
        profile.stacks.columns[0].name.clear();
        Ok(stacks.absorb(profile.stacks)?)
    }

    /// Collapses a file, or standard input for `None`.
    fn collapse_file<P: AsRef<Path>, W: Write>(
        &mut self,
        infile: Option<P>,
        writer: W,
    ) -> io::Result<()> {
        match infile {
            Some(path) => self.collapse(BufReader::new(File::open(path)?), writer),
            None => self.collapse(io::stdin().lock(), writer),
        }
    }

    /// Collapses a file, or standard input for `None`, to standard output.
    fn collapse_file_to_stdout<P: AsRef<Path>>(&mut self, infile: Option<P>) -> io::Result<()> {
        self.collapse_file(infile, io::BufWriter::new(io::stdout().lock()))
    }
}
