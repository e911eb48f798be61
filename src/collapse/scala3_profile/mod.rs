//! Phase timings of the Scala 3, 2.13 and 2.12 compilers.
//!
//! ```text
//! scalac -Yprofile-enabled -Yprofile-destination profile.csv ...
//! ```
//!
//! ```
//! use collapse_any::collapse::{Collapse, scala3_profile};
//!
//! let log = "\
//! info, 1, version, 2, output, out
//! MAIN,1000,2000,1,2,typer,,0,1,main,1000,0,900,800,64,5
//! GC,1500,1800,7, 7,Copy,end of minor GC,Allocation Failure,1
//! ";
//! let mut folded = Vec::new();
//! scala3_profile::Folder::default().collapse(log.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"out;typer 700\nout;typer;[gc] 300\n");
//! # Ok::<(), std::io::Error>(())
//! ```

mod parse;
mod plain_row;
mod run;

pub(crate) use parse::read_runs;
pub(crate) use run::{Measure, Run};

use crate::diagnostics::Result;
use crate::engine::{Format, Verdict};
use crate::input::{Head, Input};
use crate::model::{Metric, NameId, Occurrences, Profile};

declare_format! {
    name: "scala3-profile",
    description: "Scala compiler phase timings",
    command: "scalac -Yprofile-enabled -Yprofile-destination profile.csv Main.scala",
    metrics: &[
        Metric::new("time", "nanoseconds"),
        Metric::new("cpu", "nanoseconds"),
        Metric::new("user", "nanoseconds"),
        Metric::new("alloc", "bytes"),
    ],
}

/// How to fold a Scala profile.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// `time` (the default), `cpu`, `user` or `alloc`.
    pub metric: Option<String>,
}

impl Format for Folder {
    fn name(&self) -> &'static str {
        INFO.name
    }

    fn sniff(&self, head: &Head<'_>) -> Verdict {
        let is_signature = |line| parse::delimiter_of(line).is_some() || parse::is_header(line);
        Verdict::from_signature(head.lines().any(is_signature), head)
    }

    fn parse(&self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
        let measure =
            match profile.choose_named_metric(self.options.metric.as_deref(), INFO.metrics)? {
                "cpu" => Measure::Cpu,
                "user" => Measure::User,
                "alloc" => Measure::Allocation,
                _ => Measure::Wall,
            };
        let Profile { stacks, notes, .. } = profile;
        let mut frames = Vec::new();
        read_runs(input, measure, notes, |run| fold_run(run, measure, &mut frames, stacks))
    }
}

/// `frames` holds the frame for each of the reader's names, and grows with them.
fn fold_run(
    run: &Run,
    measure: Measure,
    frames: &mut Vec<NameId>,
    stacks: &mut Occurrences,
) -> Result<()> {
    for name in run.names.ids().skip(frames.len()) {
        frames.push(stacks.intern(run.names.get(name))?);
    }
    let root = stacks.child_named(Occurrences::ROOT, &run.output)?;
    for row in &run.rows {
        let parent = match row.is_background {
            true => stacks.child_named(root, b"[background]")?,
            false => root,
        };
        let mut node = stacks.child(parent, frames[row.phase as usize])?;
        if let Some(purpose) = row.purpose {
            node = stacks.child(node, frames[purpose as usize])?;
        }
        let (waiting, label): (u64, &[u8]) = match measure {
            Measure::Wall if row.is_background => (row.idle_ns.min(row.value), b"[idle]"),
            Measure::Wall => (run.paused_ns(row).min(row.value), b"[gc]"),
            _ => (0, b""),
        };
        stacks.add_nonzero(node, row.value - waiting)?;
        if waiting > 0 {
            let node = stacks.child_named(node, label)?;
            stacks.add(node, waiting)?;
        }
    }
    Ok(())
}
