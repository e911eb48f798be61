//! Why a build is slow: its files, phases, headers and templates, and how well its jobs overlapped.
//!
//! ```
//! use collapse_any::{Sources, report::build::Report};
//!
//! let sources = Sources::new(["flamegraph-fixtures/ninja-log/one-build.txt"])?;
//! let report = Report::read(&sources, &Default::default())?;
//! assert_eq!((report.files[0].name.as_str(), report.total_ns), ("b.o", 3_995_000_000));
//! # Ok::<(), collapse_any::Error>(())
//! ```

mod changes;
#[cfg(feature = "html")]
mod html;
mod inputs;
mod parts;
mod schedule;
mod tally;
mod text;

use std::cmp::Reverse;

pub use changes::{Change, Changes};
pub use inputs::Options;
pub use parts::{Chain, Entry, Part};
pub use schedule::Schedule;

use crate::diagnostics::{Notes, Result};
use crate::input::Sources;
use crate::model::Profile;

/// One build. Its lists are heaviest first, and empty if the inputs cannot fill them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// The sum of all work.
    pub total_ns: u64,
    /// Files, modules or crates.
    pub files: Vec<Entry>,
    /// The outermost steps of the compiler.
    pub phases: Vec<Entry>,
    /// Each with the headers that it includes.
    pub headers: Vec<Entry>,
    /// Each with the instantiations that it causes.
    pub templates: Vec<Entry>,
    /// Templates without their arguments, such as `std::vector<$>`.
    pub template_sets: Vec<Entry>,
    /// The time to optimise each and to generate its code. The count is of files.
    pub functions: Vec<Entry>,
    /// When the jobs ran, if an input says so.
    pub schedule: Option<Schedule>,
    /// The timings beside a build's log that are of none of its outputs, and so were left out.
    pub stale_traces: usize,
    /// Warnings and counts.
    pub notes: Notes,
    #[cfg_attr(not(feature = "html"), expect(dead_code))]
    clocks: Vec<schedule::Clock>,
    /// Below a root for each file, if they were kept.
    #[cfg_attr(not(feature = "html"), expect(dead_code))]
    stacks: Profile,
}

impl Report {
    /// Reads a build directory, or any compiler's timings. A log of the build's outputs is joined
    /// with their traces. A trace that cannot be read gets a warning.
    pub fn read(sources: &Sources, options: &Options) -> Result<Self> {
        let inputs::Read { mut tally, clocks, stale_traces, notes } =
            inputs::read(sources, options)?;

        let mut report = Self {
            total_ns: tally.total_ns,
            schedule: Schedule::of(&clocks),
            stale_traces,
            notes,
            clocks,
            stacks: tally.stacks.take().unwrap_or_default().into(),
            ..Self::default()
        };
        [
            report.files,
            report.phases,
            report.headers,
            report.templates,
            report.template_sets,
            report.functions,
        ] = tally.into_lists();
        Ok(report)
    }

    /// One of its lists.
    pub fn entries(&self, part: Part) -> &[Entry] {
        match (part, &self.schedule) {
            (Part::Files, _) => &self.files,
            (Part::Phases, _) => &self.phases,
            (Part::Headers, _) => &self.headers,
            (Part::Templates, _) => &self.templates,
            (Part::TemplateSets, _) => &self.template_sets,
            (Part::Functions, _) => &self.functions,
            (Part::Bottlenecks, Some(schedule)) => &schedule.bottlenecks,
            (Part::CriticalPath, Some(schedule)) => &schedule.critical_path,
            (_, None) => &[],
        }
    }

    /// What changed since an earlier build, part by part.
    pub fn changes_since(&self, base: &Self) -> Changes {
        let [before, after] = [base, self].map(|it| changes::shared_directory(&it.files));
        let of_part = |part| {
            let mut list =
                changes::between((base.entries(part), before), (self.entries(part), after));
            list.sort_by_key(|it| Reverse(it.after_ns.abs_diff(it.before_ns)));
            (part, list)
        };
        let walls = base.schedule.as_ref().zip(self.schedule.as_ref());
        let is_in_both =
            |&part: &Part| !base.entries(part).is_empty() && !self.entries(part).is_empty();
        Changes {
            total_ns: [base.total_ns, self.total_ns],
            wall_ns: walls.map(|(before, after)| [before.wall_ns, after.wall_ns]),
            parts: Part::ALL.into_iter().filter(is_in_both).map(of_part).collect(),
        }
    }
}
