//! `collapse-any build-report`.

use std::path::PathBuf;

use collapse_any::report::build::{self, Chain, Change, Changes, Entry, Part, Report};
use serde_json::{Value, json};

use super::args::BuildReport;
use super::failure::Outcome;
use super::output::{self, Output};
use super::{extension, logger, progress, read, tables};

pub fn run(
    BuildReport { inputs, base, limit, json, markdown, nthreads, common }: &BuildReport,
) -> Outcome {
    logger::start(&common.verbosity);
    let is_page = matches!(&*extension::of(common.output.as_deref()), "html" | "htm");
    let sides: Vec<Vec<PathBuf>> =
        [read::paths(inputs)?].into_iter().chain(base.clone().map(|it| vec![it])).collect();
    let sources = sides
        .into_iter()
        .map(|it| read::sources(it, &common.opening))
        .collect::<Outcome<Vec<_>>>()?;
    let output = Output::new(common, &sources)?;
    let mut options = build::Options::default();
    (options.format, options.nthreads) =
        (common.format.clone(), nthreads.unwrap_or(options.nthreads));
    let mut reports = Vec::new();
    for sources in &sources {
        options.keep_stacks = is_page && reports.is_empty();
        let report = progress::show(sources, |sources| Report::read(sources, &options))?;
        read::report_notes(&report.notes, None, common)?;
        reports.push(report);
    }
    let (report, base) = (&reports[0], reports.get(1));
    let limit = tables::most(limit.unwrap_or(if *json { 0 } else { 10 }));
    if is_page {
        return write_page(report, base, limit, options.nthreads, &output);
    }
    let changes = base.map(|base| report.changes_since(base));
    match (json, markdown) {
        (true, _) => tables::write_json(&output, &to_json(report, changes.as_ref(), limit)),
        (_, true) => output.write(|out| report.write_markdown(changes.as_ref(), limit, out)),
        _ => output
            .write(|out| report.write_text(changes.as_ref(), limit, output::screen(common), out)),
    }
}

#[cfg(feature = "html")]
fn write_page(
    report: &Report,
    base: Option<&Report>,
    limit: usize,
    nthreads: usize,
    output: &Output,
) -> Outcome {
    let mut options = collapse_any::report::page::Options::default();
    (options.title, options.nthreads) = (Some("Build report".into()), nthreads);
    output.write(|out| report.write_page(base, limit, &options, out))
}

#[cfg(not(feature = "html"))]
fn write_page(_: &Report, _: Option<&Report>, _: usize, _: usize, _: &Output) -> Outcome {
    Err(super::failure::Failure::Usage("this build lacks the feature `html`".into()))
}

fn entry_to_json(Entry { name, weight_ns, count, chains, .. }: &Entry) -> Value {
    let mut value = json!({ "name": name, "weight": weight_ns });
    if *count > 0 {
        value["count"] = (*count).into();
    }
    if !chains.is_empty() {
        let chain = |it: &Chain| json!({ "through": it.through, "weight": it.weight_ns, "count": it.count });
        value["chains"] = chains.iter().map(chain).collect();
    }
    value
}

fn to_json(report: &Report, changes: Option<&Changes>, limit: usize) -> Value {
    let mut value = json!({ "unit": "nanoseconds", "total": report.total_ns, "stale_traces": report.stale_traces });
    if let Some(schedule) = &report.schedule {
        (value["wall"], value["jobs"]) = (schedule.wall_ns.into(), schedule.jobs.into());
        (value["earlier_jobs"], value["parallelism"]) =
            (schedule.earlier_jobs.into(), schedule.parallelism().into());
        value["running"] = schedule.running_ns.clone().into();
    }
    for part in Part::ALL.into_iter().filter(|&it| !report.entries(it).is_empty()) {
        let limit = if part == Part::CriticalPath { usize::MAX } else { limit };
        value[part.key()] = report.entries(part).iter().take(limit).map(entry_to_json).collect();
    }
    if let Some(Changes { total_ns, wall_ns, parts, .. }) = changes {
        let pair = |[before, after]: [u64; 2]| json!({ "before": before, "after": after });
        value["changes"] = json!({ "total": pair(*total_ns) });
        wall_ns.inspect(|&wall| value["changes"]["wall"] = pair(wall));
        let change =
            |it: &Change| json!({ "name": it.name, "before": it.before_ns, "after": it.after_ns });
        for (part, list) in parts {
            value["changes"][part.key()] = list.iter().take(limit).map(change).collect();
        }
    }
    value
}
