//! What a built-in format says of itself. The command line, `formats`, the warning about an unused
//! flag, the conformance test and the fuzzer are all derived from it.

use std::sync::Arc;

use super::format::Format;
use super::request::Request;
use super::roles::RolesOf;
use crate::model::{Metric, Part};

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
    /// What it can tell besides names and weights. A given file may have less.
    pub parts: &'static [Part],

    /// The options that only this format has.
    pub flags: &'static [Flag],
    pub(crate) properties: &'static [Property],
    /// If it times a compiler or a build.
    pub(crate) roles: Option<RolesOf>,
    pub(crate) build: fn(&Request) -> Arc<dyn Format>,
}

/// A fact about a format that code outside it needs, and would otherwise infer from its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Property {
    /// It is known only by the shape of its lines, which other data can have too.
    HasNoSignature,
    /// It may itself start every line with spaces.
    PadsItsLines,
    /// It is binary, but has no magic number.
    IsBareBinary,
    /// No bytes at all are a valid input.
    MayBeEmpty,

    /// Its metrics have the names that pprof's tools expect.
    #[cfg(feature = "pprof")]
    HasPprofMetricNames,
    /// Its frames are timers that a programmer placed and named.
    HasNamedTimers,
    /// Its parser can list the jobs of a build, with their times.
    HasJobs,
    /// Its reader can list the phases of each run of a compiler.
    HasRuns,
    /// Its jobs are those of a whole build, and so tell its wall time.
    HasSchedule,
    /// Its units are the files that a build made, beside which their traces may lie.
    ListsOutputs,
}

/// An option of one format, as the command line spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Flag {
    /// Without its dashes.
    pub name: &'static str,
    /// What it does, in a few words.
    pub help: &'static str,
    /// What the help calls its value; `None` if it takes none.
    pub value_name: Option<&'static str>,
    /// Whether it may be given more than once.
    pub is_repeatable: bool,
    /// The options that cannot be given with it.
    pub conflicts: &'static [&'static str],
}

impl Flag {
    pub(crate) const NO_MODULES: Self =
        Self::switch("no-modules", "leave module names out of frames");

    pub(crate) const fn switch(name: &'static str, help: &'static str) -> Self {
        Self { name, help, value_name: None, is_repeatable: false, conflicts: &[] }
    }

    pub(crate) const fn valued(
        name: &'static str,
        value_name: &'static str,
        help: &'static str,
    ) -> Self {
        Self { value_name: Some(value_name), ..Self::switch(name, help) }
    }

    pub(crate) const fn repeatable(self) -> Self {
        Self { is_repeatable: true, ..self }
    }

    pub(crate) const fn conflicting(self, conflicts: &'static [&'static str]) -> Self {
        Self { conflicts, ..self }
    }
}
