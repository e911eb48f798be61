//! The [`Collapse`] trait, and one module for each format.
//!
//! Every module has a `Folder`, made with `Folder::default()` or `Folder::from(options)`.
//! [`guess::Folder`] detects the format.

/// Declares a format's `Folder`, around the `Options` of the module that it is used in.
macro_rules! declare_folder {
    () => {
        /// Reads this format. It holds only its options, so it can be reused and shared.
        #[derive(Clone, Debug, Default)]
        pub struct Folder {
            options: Options,
        }

        impl From<Options> for Folder {
            fn from(options: Options) -> Self {
                Self { options }
            }
        }
    };
}

pub mod bpftrace;
#[cfg(feature = "json")]
pub mod chrome_trace;
#[cfg(feature = "json")]
pub mod cpuprofile;
pub mod dtrace;
pub mod folded;
pub mod ghcprof;
pub mod guess;
mod near_miss;
mod ocaml_passes;
pub mod ocaml_timings;
pub mod pass_csv;
pub mod perf;
#[cfg(feature = "pprof")]
pub mod pprof;
pub mod recursive;
mod registry;
pub mod sample;
mod sampled;
pub mod scala3_profile;
mod signed_sums;
#[cfg(feature = "json")]
pub mod speedscope;
#[cfg(feature = "json")]
mod v8;
pub mod vsprof;
pub mod vtune;
pub mod xctrace;
pub mod xml_timings;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::sync::LazyLock;

pub use registry::{FormatInfo, formats};

pub use crate::profile::Metric;
use crate::{Format, Head, Input, Profile, Verdict};

/// The number of threads that `Options` ask for by default: the available cores.
pub static DEFAULT_NTHREADS: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

/// Turns a profile into folded stacks. Every [`Format`] has it.
///
/// Warnings go to the `log` crate. Bad input is an [`io::Error`] of kind `InvalidData` with an
/// [`Error`](crate::Error) inside, and nothing has been written then.
pub trait Collapse {
    /// Reads all of `reader`, writes folded stacks to `writer`, and flushes it.
    fn collapse<R: BufRead, W: Write>(&mut self, reader: R, writer: W) -> io::Result<()>;

    /// Whether an input that starts with `input` has this format; `None` if more is needed.
    fn is_applicable(&mut self, input: &str) -> Option<bool>;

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

impl<F: Format + ?Sized> Collapse for F {
    fn collapse<R: BufRead, W: Write>(&mut self, reader: R, writer: W) -> io::Result<()> {
        log_and_write(&self.read(Input::new(reader)?)?, writer)
    }

    fn is_applicable(&mut self, input: &str) -> Option<bool> {
        let head = Head::new(input.as_bytes(), false);
        match self.sniff(&head) {
            Verdict::No => Some(false),
            Verdict::Plausible | Verdict::Certain => Some(true),
            // Any text may precede a signature, but another format's settles the question.
            Verdict::NeedMore => {
                (guess::Folder::default().sniff(&head) == Verdict::Certain).then_some(false)
            }
        }
    }

    fn collapse_file<P: AsRef<Path>, W: Write>(
        &mut self,
        infile: Option<P>,
        writer: W,
    ) -> io::Result<()> {
        log_and_write(&self.read(infile.map_or_else(Input::stdin, Input::open)?)?, writer)
    }
}

fn log_and_write(profile: &Profile, writer: impl Write) -> io::Result<()> {
    profile.notes.log();
    profile.stacks.write(writer)
}
