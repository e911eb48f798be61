//! The one list of built-in formats.

use std::sync::Arc;

use super::{Metric, guess};
use crate::Format;

/// Describes a built-in format.
#[derive(Debug)]
#[non_exhaustive]
pub struct FormatInfo {
    /// What `--format` calls it.
    pub name: &'static str,
    /// What it is, in a few words.
    pub description: &'static str,
    /// A command that produces it.
    pub command: &'static str,
    /// What it can fold, the usual default first. A name in capitals stands for names that the
    /// input chooses.
    pub metrics: &'static [Metric],
    pub(super) build: fn(&guess::Options) -> Arc<dyn Format>,
}

/// The built-in formats, in the order in which detection asks them.
pub fn formats() -> &'static [FormatInfo] {
    &[
        super::vtune::INFO,
        super::ghcprof::INFO,
        super::scala3_profile::INFO,
        super::xml_timings::INFO,
        super::pass_csv::INFO,
        super::vsprof::INFO,
        super::xctrace::INFO,
        #[cfg(feature = "json")]
        super::speedscope::INFO,
        #[cfg(feature = "json")]
        super::chrome_trace::INFO,
        #[cfg(feature = "json")]
        super::cpuprofile::INFO,
        super::bpftrace::INFO,
        super::sample::INFO,
        super::perf::INFO,
        super::dtrace::INFO,
        #[cfg(feature = "pprof")]
        super::pprof::INFO,
        super::ocaml_timings::INFO,
        super::folded::INFO,
    ]
}
