//! The lists of a report.

use std::cmp::Reverse;

/// One list of a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields of `Report` and `Schedule` say it")]
pub enum Part {
    Files,
    Phases,
    Headers,
    Templates,
    TemplateSets,
    Functions,
    Bottlenecks,
    CriticalPath,
}

impl Part {
    /// In the order in which they are written.
    pub const ALL: [Self; 8] = [
        Self::Files,
        Self::Phases,
        Self::Headers,
        Self::Templates,
        Self::TemplateSets,
        Self::Functions,
        Self::Bottlenecks,
        Self::CriticalPath,
    ];

    /// Its key in JSON, its heading, and what a row of it is.
    pub(super) fn words(self) -> [&'static str; 3] {
        match self {
            Self::Files => ["files", "Files, modules or crates", "name"],
            Self::Phases => ["phases", "Phases", "phase"],
            Self::Headers => ["headers", "Headers, with what they include", "header"],
            Self::Templates => ["templates", "Templates", "template"],
            Self::TemplateSets => {
                ["template_sets", "Templates, whatever their arguments", "template"]
            }
            Self::Functions => ["functions", "Functions to optimise and generate", "function"],
            Self::Bottlenecks => [
                "bottlenecks",
                "Jobs that held the build up, by their share of the wall time",
                "job",
            ],
            Self::CriticalPath => {
                ["critical_path", "The critical path, until each job let the next one start", "job"]
            }
        }
    }

    /// Its key in JSON.
    pub fn key(self) -> &'static str {
        self.words()[0]
    }
}

/// A row of a list.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// What it is called.
    pub name: String,
    /// Where it lies inside itself, that time counts once.
    pub weight_ns: u64,
    /// How often it was included, instantiated or compiled; 0 in the other lists.
    pub count: u64,
    /// For a header, the few ways of including it that cost most.
    pub chains: Vec<Chain>,
}

/// One way in which a header is included.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Chain {
    /// The headers between a source file and it, outermost first.
    pub through: Vec<String>,
    /// Its time when it was included so.
    pub weight_ns: u64,
    /// How often that was.
    pub count: u64,
}

pub(super) fn heaviest_first(entries: impl IntoIterator<Item = Entry>) -> Vec<Entry> {
    let mut entries = Vec::from_iter(entries.into_iter().filter(|it| it.weight_ns > 0));
    entries.sort_unstable_by(|a, b| {
        (Reverse(a.weight_ns), &a.name).cmp(&(Reverse(b.weight_ns), &b.name))
    });
    entries
}
