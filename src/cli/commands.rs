//! What each command does.

use collapse_any::collapse::{Detail, Metric};
use collapse_any::report::gantt::Gantt;
use collapse_any::report::{PassSummary, ScalaRuns, flamegraph, graph};
use collapse_any::{Error, ErrorKind, differential};

use super::args::{Command, Diff, Flamegraph, Fold, Rows, Target};
use super::failure::{Failure, Outcome};
use super::options::{Inputs, Reading};
use super::output::{self, Output};
use super::{
    build_report, compare, detect, extension, graphviz, listing, logger, manual, progress, read,
    tables, view,
};

pub fn run(command: Command) -> Outcome {
    extension::check(&command)?;
    match command {
        Command::Fold(args) => fold(&args),
        Command::Flamegraph(args) => flame_graph(args),
        Command::View(args) => view::run(&args),
        Command::Top(args) => tables::top(&args),
        Command::Tree(args) => tables::tree(&args),
        Command::Callers(args) => tables::callers(&args),
        Command::List(args) => tables::list(&args),
        Command::Compare(args) => compare::run(&args),
        Command::BuildReport(args) => build_report::run(&args),
        Command::Completions { shell } => {
            Output::default().write(|out| manual::write_completions(shell, out))
        }
        Command::Man => Output::default().write(manual::write_man_page),
        Command::Graph { inputs, node_count, reading } => call_graph(&inputs, &reading, node_count),
        Command::Diff(args) => diff(&args),
        Command::Summary { mut rows, summary_path } => {
            rows.common.output = rows.common.output.or(summary_path);
            summary(&rows)
        }
        Command::Phases { metric, json, rows } => {
            let (runs, output) = scala_runs(&rows, metric)?;
            if json {
                return tables::write_json(&output, &tables::phases_json(&runs)?);
            }
            output.write(|out| runs.write_phases(out))
        }
        Command::Gantt(rows) => gantt(&rows),
        Command::Detect(args) => detect::run(&args),
        Command::Formats { json: true } => Output::default().write(listing::write_json),
        Command::Formats { json: false } => Output::default().write(listing::write_text),
    }
}

fn fold(Fold { inputs, to, reading }: &Fold) -> Outcome {
    let path = reading.common.output.as_deref();
    let target = to.or(path.map(extension::target_for)).unwrap_or(Target::Folded);
    if target == Target::Pprof && output::is_terminal(path) {
        return Err(Failure::Usage("pprof is binary; give -o FILE, or redirect the output".into()));
    }
    let mut request = reading.request();
    if target != Target::Folded {
        (request.detail, request.all_metrics) = (Detail::Lines, target == Target::Pprof);
    }
    let threads = request.nthreads;
    let (profile, output) = read::profile(inputs, reading, request)?;
    match target {
        Target::Folded => output.write(|out| profile.stacks.write_on_threads(threads, out)),
        #[cfg(feature = "pprof")]
        Target::Pprof => {
            output.write(|out| collapse_any::export::pprof_on_threads(&profile, threads, out))
        }
        #[cfg(feature = "json")]
        Target::Speedscope => output.write(|out| collapse_any::export::speedscope(&profile, out)),
        #[cfg(not(all(feature = "pprof", feature = "json")))]
        _ => Err(Failure::Usage("this build lacks the feature for that output format".into())),
    }
}

fn flame_graph(
    Flamegraph { inputs, mut reading, picture, base, flamechart }: Flamegraph,
) -> Outcome {
    logger::start(&reading.common.verbosity);
    let mut options = picture.options()?;
    (options.in_order, reading.shape.base) = (flamechart, base);
    let mut request = reading.request();
    (request.detail, request.keep_order) = (Detail::Modules, flamechart);
    if reading.is_inferno {
        // The picture is our own in any case, so only what inferno makes of folded text is kept.
        request.inferno_defaults = false;
        request.unit.get_or_insert("samples".into());
        let may_have_two_counts = !flamechart && reading.common.format.is_none();
        request.other_metrics.extend(may_have_two_counts.then(|| Metric::BEFORE.name.into()));
    }
    (request.refuse_empty, reading.draws_two_counts) = (true, true);
    let (profile, output) = read::profile(&inputs, &reading, request)?;
    if flamechart && !profile.stacks.has_order() {
        let cause = "--flamechart needs folded text, with its lines in the order of time";
        return Err(Failure::Refused(cause.into()));
    }
    output.write(|out| flamegraph::write(&profile.stacks, &options, out))
}

fn call_graph(inputs: &Inputs, reading: &Reading, node_count: usize) -> Outcome {
    let kind = extension::of(reading.common.output.as_deref());
    let is_picture = graphviz::IMAGE_KINDS.contains(&kind.as_str());
    let mut request = reading.function_request();
    request.count_calls = true;
    let (profile, output) = read::profile(inputs, reading, request)?;
    let mut options = graph::Options::default();
    (options.node_count, options.with_units) = (node_count, is_picture);
    if !is_picture {
        return output.write(|out| graph::write(&profile, &options, out));
    }
    let mut dot = Vec::new();
    graph::write(&profile, &options, &mut dot).map_err(Error::from)?;
    let image = graphviz::render(&dot, &kind)?;
    output.write(|out| out.write_all(&image))
}

fn diff(Diff { before, after, flags, reading, picture }: &Diff) -> Outcome {
    let is_picture = extension::of(reading.common.output.as_deref()) == "svg";
    let request = if is_picture { reading.function_request() } else { reading.request() };
    let ([earlier, later], output) = read::pair([before, after], reading, request)?;
    let options = differential::Options { normalize: flags.normalize, strip_hex: flags.strip_hex };
    let diff = differential::Diff::new(earlier.stacks, later.stacks, options)
        .map_err(|error| error.in_file(after.display()))?;
    match is_picture {
        true => {
            let options = picture.options()?;
            output.write(|out| flamegraph::write_diff(&diff, &options, out))
        }
        false => {
            read::report_warnings(&diff.notes_on_lines(), &reading.common)?;
            output.write(|out| diff.write(out))
        }
    }
}

fn summary(rows: &Rows) -> Outcome {
    let (sources, options, output) = read::rows(rows, PassSummary::FORMAT)?;
    let summary = progress::show(&sources, |sources| PassSummary::read(sources, &options))?;
    read::report_notes(summary.notes(), None, &rows.common)?;
    output.write(|out| summary.write(out))
}

fn scala_runs(rows: &Rows, metric: Option<String>) -> Outcome<(ScalaRuns, Output)> {
    let (sources, mut options, output) = read::rows(rows, ScalaRuns::FORMAT)?;
    options.metric = metric;
    let runs = progress::show(&sources, |sources| ScalaRuns::read(sources, &options))?;
    read::report_notes(runs.notes(), None, &rows.common)?;
    Ok((runs, output))
}

fn gantt(rows: &Rows) -> Outcome {
    let format = rows.common.format.as_deref();
    let (sources, options, output) = read::rows(rows, format.unwrap_or_default())?;
    let gantt = progress::show(&sources, |sources| Gantt::read(sources, &options));
    let gantt = gantt.map_err(|error| match error.kind() {
        ErrorKind::WrongFormat { .. } if format.is_some() => {
            Failure::Usage(error.kind().to_string())
        }
        _ => error.into(),
    })?;
    read::report_notes(gantt.notes(), None, &rows.common)?;
    match extension::of(rows.common.output.as_deref()).as_str() {
        "svg" => output.write(|out| gantt.write_svg(out)),
        _ => {
            gantt.scope().inspect(|scope| log::warn!("this is {scope}"));
            output.write(|out| gantt.write_csv(out))
        }
    }
}
