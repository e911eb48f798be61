//! Reads the main-thread phases of each run.

use std::ops::Range;
use std::path::Path;

use ahash::HashMap;

use crate::collapse::scala3_profile::{self, Measure, Run, Wanted};
use crate::diagnostics::{Notes, Result, Unit, WarningKind};
use crate::engine::{Builder, Request};
use crate::input::{Input, Source, Sources};
use crate::model::{Interner, length_ns};
use crate::output::report::rows::{RowOptions, read_each};
use crate::transform::Transform;

/// The main-thread phases of every run in some `scala3-profile` files.
///
/// A run's task comes from its file's name: `compile-core-profile-worker-2.csv` gives
/// `core (worker-2)`.
///
/// ```
/// use collapse_any::{Sources, report::ScalaRuns};
///
/// let sources = Sources::new(["flamegraph-fixtures/scala3-profile/made-example.csv"])?;
/// let mut csv = Vec::new();
/// ScalaRuns::read(&sources, &Default::default())?.write_gantt_csv(&mut csv)?;
/// assert!(csv.ends_with(b"made-example (main),0,1000,400\n"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct ScalaRuns {
    notes: Notes,
    pub(super) runs: Vec<TaskRun>,
    pub(super) phase_names: Interner,
    measure: Measure,
    pub(super) unit: Unit,
}

#[derive(Debug)]
pub(super) struct TaskRun {
    pub(super) id: i64,
    pub(super) task: String,
    /// Never empty.
    pub(super) phases: Vec<TimedPhase>,
    pub(super) pauses_ns: Vec<Range<i64>>,
}

#[derive(Debug)]
pub(super) struct TimedPhase {
    pub(super) name: u32,
    pub(super) span_ns: Range<i64>,
    pub(super) weight: u64,
}

/// The phases of one run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PhaseRun<'a> {
    /// The compiler's number for it.
    pub id: i64,
    /// Its project and worker.
    pub task: &'a str,
    /// Each phase's name and weight, in the order in which they ran.
    pub phases: Vec<(&'a str, u64)>,
}

/// One phase over all runs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PhaseTotal<'a> {
    /// The phase's name.
    pub name: &'a str,
    /// The sum of its weights.
    pub weight: u128,
    /// How many runs have it.
    pub runs: usize,
    pub(super) number: usize,
}

fn task_of(path: Option<&Path>) -> String {
    let name = path.and_then(Path::file_name).map_or("stdin".into(), |name| name.to_string_lossy());
    let name = [".gz", ".zst"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(&name);
    let project_and_rest = name.strip_prefix("compile-").and_then(|rest| {
        let (at, word) = rest.match_indices("-profile").find(|&(at, _)| at > 0)?;
        Some((&rest[..at], &rest[at + word.len()..]))
    });
    let Some((project, rest)) = project_and_rest else {
        return format!("{} (main)", name.strip_suffix(".csv").unwrap_or(name));
    };
    match rest.strip_prefix("-worker-").and_then(|rest| rest.strip_suffix(".csv")) {
        Some(id) if !id.is_empty() => format!("{project} (worker-{id})"),
        _ => format!("{project} (main)"),
    }
}

fn main_phases(
    run: &Run,
    measure: Measure,
    filter: &Transform,
    names: &mut Interner,
) -> Result<Vec<TimedPhase>> {
    let mut phases = Vec::new();
    let is_kept = |name| filter.keeps([&run.output[..], run.names.get(name)].into_iter());
    for row in run.rows.iter().filter(|row| !row.is_background && is_kept(row.phase)) {
        phases.push(TimedPhase {
            name: names.intern(run.names.get(row.phase))?,
            span_ns: row.span_ns.clone(),
            weight: match measure {
                Measure::Wall => length_ns(&row.span_ns),
                _ => row.values[measure as usize],
            },
        });
    }
    Ok(phases)
}

impl ScalaRuns {
    /// The format that this report reads.
    pub const FORMAT: &'static str = scala3_profile::INFO.name;

    /// Reads the inputs in order. A run without phases is left out.
    pub fn read(sources: &Sources, options: &RowOptions) -> Result<Self> {
        let (mut build, filter) = (Self::new(options)?, options.filter()?);
        build.notes = read_each(sources, Self::FORMAT, options, |source, input, notes| {
            build.add(source, input, &filter, notes)
        })?;
        Ok(build)
    }

    pub(in crate::output::report) fn new(options: &RowOptions) -> Result<Self> {
        let request = Request { metric: options.metric.clone(), ..Request::default() };
        let metric = Builder::new(&request).offer_some(scala3_profile::INFO.metrics, |_| true)?;
        let (measure, unit) =
            (Measure::ALL[metric], Unit::named(scala3_profile::INFO.metrics[metric].unit));
        Ok(Self {
            notes: Notes::default(),
            runs: Vec::new(),
            phase_names: Interner::default(),
            measure,
            unit,
        })
    }

    pub(in crate::output::report) fn add(
        &mut self,
        source: &Source,
        input: &mut Input<'_>,
        filter: &Transform,
        notes: &mut Notes,
    ) -> Result<()> {
        let (main, Self { runs, phase_names, .. }) = (self.measure, self);
        let (task, first) = (task_of(source.path.as_deref()), runs.len());
        let mut places = HashMap::default();
        scala3_profile::read_runs(input, Wanted { main, threads: false }, notes, |run| {
            let phases = main_phases(run, main, filter, phase_names)?;
            if !phases.is_empty() {
                let place = *places.entry(run.serial).or_insert_with(|| {
                    runs.push(TaskRun {
                        id: run.id,
                        task: task.clone(),
                        phases: Vec::new(),
                        pauses_ns: Vec::new(),
                    });
                    runs.len() - 1
                });
                let TaskRun { phases: all, pauses_ns, .. } = &mut runs[place];
                all.extend(phases);
                pauses_ns.extend_from_slice(&run.pauses_ns);
                pauses_ns.sort_unstable_by_key(|pause| (pause.start, std::cmp::Reverse(pause.end)));
                pauses_ns.dedup_by_key(|pause| pause.start);
            }
            Ok(())
        })?;
        let mut phases = runs[first..].iter().flat_map(|run| &run.phases);
        if first == runs.len() {
            notes.warn(WarningKind::NoWeight, None, "found no phases to list");
        } else if phases.any(|phase| phase.span_ns.end < phase.span_ns.start) {
            notes.warn(WarningKind::BadWeight, None, "a phase ends before it starts; shown as 0");
        }
        Ok(())
    }

    /// Warnings and counts.
    pub fn notes(&self) -> &Notes {
        &self.notes
    }

    /// What the weights of the phases count.
    pub fn unit(&self) -> &Unit {
        &self.unit
    }

    /// The runs, in the order of the inputs.
    pub fn runs(&self) -> impl Iterator<Item = PhaseRun<'_>> {
        self.runs.iter().map(|run| {
            let phases = run.phases.iter().map(|it| (self.phase_names.text(it.name), it.weight));
            PhaseRun { id: run.id, task: &run.task, phases: phases.collect() }
        })
    }

    /// The heaviest comes first, and ties are in the order of their names.
    pub fn phase_totals(&self) -> Vec<PhaseTotal<'_>> {
        self.totals_of(|phase| phase.weight)
    }

    pub(super) fn totals_of(&self, weight: fn(&TimedPhase) -> u64) -> Vec<PhaseTotal<'_>> {
        let new = |id| PhaseTotal {
            name: self.phase_names.text(id),
            number: id as usize,
            ..PhaseTotal::default()
        };
        let mut totals: Vec<_> = self.phase_names.ids().map(new).collect();
        let mut last_run = vec![None; totals.len()];
        for (index, run) in self.runs.iter().enumerate() {
            for phase in &run.phases {
                let total = &mut totals[phase.name as usize];
                total.weight += u128::from(weight(phase));
                total.runs +=
                    usize::from(last_run[phase.name as usize].replace(index) != Some(index));
            }
        }
        totals.sort_by_key(|total| (std::cmp::Reverse(total.weight), total.name));
        totals
    }
}
