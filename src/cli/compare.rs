//! `collapse-any compare`, and its gate.

use std::path::Path;

use collapse_any::collapse::guess;
use collapse_any::report::compare::{self, Change, Comparison, Frame, Runs};
use collapse_any::{ErrorKind, Profile, Sources};
use serde_json::{Number, Value, json};

use super::args::Compare;
use super::failure::{Failure, Outcome};
use super::options::Reading;
use super::output::{self, Output};
use super::read::{self, Reader};
use super::{logger, tables};

pub fn run(args @ Compare { reading, .. }: &Compare) -> Outcome {
    let (comparison, output) = if args.runs {
        compare_runs(args)?
    } else {
        let ([before, after], output) =
            read::pair([&args.before, &args.after], reading, reading.function_request())?;
        check_file_counts(args, [&before, &after])?;
        let comparison = compare::profiles(&before, &after, args.sort.into());
        (comparison.map_err(|error| error.in_file(args.after.display()))?, output)
    };
    if let Some((pattern, text)) = &comparison.aligning_rename {
        let [pattern, text] =
            [pattern, text].map(|it| logger::printable(it).replace('\'', r"'\''"));
        log::warn!(
            "warning: the two profiles share no root frame; to align them, add --rename '{pattern}' '{text}'"
        );
    }
    let verdict =
        args.fail_above.map(|allowed| judge(&comparison, allowed, args)).transpose()?.flatten();

    let (common, limit) =
        (&reading.common, tables::most(args.limit.unwrap_or(if args.json { 0 } else { 20 })));
    let written = if args.json {
        output.write(|out| writeln!(out, "{:#}", to_json(&comparison, limit)))
    } else if args.markdown {
        output.write(|out| comparison.write_markdown(limit, out))
    } else {
        output.write(|out| comparison.write_table(limit, output::screen(common), out))
    };
    // `| head` must not turn a failure into a pass.
    match verdict {
        Some(failure) if written.as_ref().err().is_none_or(Failure::is_closed_pipe) => Err(failure),
        _ => written,
    }
}

/// How the gate fails, if it does.
fn judge(comparison: &Comparison, allowed: f64, args: &Compare) -> Outcome<Option<Failure>> {
    let growth = comparison.total.percent().unwrap_or_default();
    let growth = format!("the total grew by {growth:.2}%, which is above {allowed}%");
    let mut causes = Vec::from_iter(comparison.grew_above(allowed)?.then(|| growth.clone()));
    let frames =
        args.each.then(|| comparison.frames_grown_above(allowed, args.min_share.unwrap_or(1.0)));
    let (doubtful, grown): (Vec<_>, Vec<_>) =
        frames.into_iter().flatten().partition(|it| it.total.is_noise());
    if !grown.is_empty() {
        causes.push(format!("these frames grew by more than {allowed}%: {}", list_growth(&grown)));
    }
    if !causes.is_empty() {
        return Ok(Some(Failure::Regression(causes.join("; "))));
    } else if !doubtful.is_empty() {
        log::warn!(
            "these frames are over the limit, but within the noise of these runs: {}",
            list_growth(&doubtful)
        );
    }
    let doubt = format!("{growth}, but the runs are too noisy to tell; make more runs");
    Ok(comparison.may_have_grown_above(allowed).then_some(Failure::Inconclusive(doubt)))
}

fn list_growth(frames: &[&Frame]) -> String {
    const MOST_NAMED: usize = 10;
    let describe = |frame: &&Frame| {
        let growth = frame.total.percent().map_or("new".into(), |it| format!("{it:+.1}%"));
        format!("{} ({growth})", String::from_iter(frame.name.chars().take(200)))
    };
    let more = frames.len().checked_sub(MOST_NAMED + 1).map(|it| format!("and {} more", it + 1));
    Vec::from_iter(frames.iter().take(MOST_NAMED).map(describe).chain(more)).join(", ")
}

/// Six runs against three would pass for a gain of 50%.
fn check_file_counts(args: &Compare, sides: [&Profile; 2]) -> Outcome {
    let [before, after] = sides.map(|it| it.notes.inputs_read);
    let cause = format!(
        "each side is the sum of its files, {before} before and {after} after; if those are repetitions, add --runs"
    );
    match args.fail_above {
        _ if before == after => {}
        None => log::warn!("warning: {cause}"),
        Some(_) => {
            let remedy = "if they are the parts of one build, fold each side to a file first";
            return Err(Failure::Refused(format!(
                "cannot judge the change: {cause}, and {remedy}"
            )));
        }
    }
    Ok(())
}

fn list_runs(directory: &Path, reading: &Reading) -> Outcome<Vec<Sources>> {
    if directory.is_file() || directory == "-" {
        let cause = format!(
            "{}: --runs needs a directory, with an entry for each run",
            directory.display()
        );
        return Err(Failure::Usage(cause));
    }
    let sources = read::sources(vec![directory.into()], &reading.common.opening)?;
    Ok(guess::Folder::from(reading.request()).runs_in(&sources, directory)?)
}

/// Runs are held until all are surveyed, up to this much input. The rest are read again.
const HELD_BYTES: u64 = 64 << 20;

fn compare_runs(
    Compare { before, after, reading, sort, .. }: &Compare,
) -> Outcome<(Comparison, Output)> {
    let mut reader = Reader::new(reading, reading.function_request())?;
    let sides = [list_runs(before, reading)?, list_runs(after, reading)?];
    let output = Output::new(&reading.common, &sides.concat())?;
    let (mut surveyed, mut bytes) = (Vec::new(), 0u64);
    for (side, add) in sides.iter().zip([Runs::add_before, Runs::add_after]) {
        for sources in side {
            let profile = match reader.read(sources) {
                Err(Failure::Library(error))
                    if matches!(error.kind(), ErrorKind::Unrecognised(_))
                        && !reading.common.strict =>
                {
                    log::warn!("warning: not counted as a run: {error}");
                    continue;
                }
                profile => profile?,
            };
            reader.survey(&profile)?;
            bytes = bytes.saturating_add(profile.notes.bytes_read);
            surveyed.push((sources, add, (bytes <= HELD_BYTES).then_some(profile)));
        }
    }

    let (mut runs, mut formats) = (Runs::default(), Vec::new());
    for (number, (sources, add, held)) in surveyed.into_iter().enumerate() {
        let mut profile = held.map_or_else(|| reader.read(sources), Ok)?;
        let name = sources.paths().flatten().next().unwrap_or(before).display();
        reader.filter(number, &mut profile)?;
        add(&mut runs, &profile).map_err(|error| error.in_file(name))?;
        formats.extend(profile.notes.formats);
    }
    reading.flags.warn_of_unused(&formats);
    Ok((runs.compare((*sort).into())?, output))
}

fn change_to_json(change: &Change) -> Value {
    let mut value = json!({ "before": change.before, "after": change.after });
    if let Some(p) = change.p {
        (value["p"], value["noise"]) = (p.into(), change.is_noise().into());
        value["interval"] = change.interval.into_iter().flatten().map(Number::from_i128).collect();
        change.adjusted_p.inspect(|&p| value["adjusted_p"] = p.into());
    }
    value
}

fn to_json(comparison: &Comparison, limit: usize) -> Value {
    let describe = |frame: &Frame| {
        json!({
            "name": frame.name,
            "self": change_to_json(&frame.own),
            "total": change_to_json(&frame.total),
            "new": frame.is_new,
            "gone": frame.is_gone,
        })
    };
    let mut value = change_to_json(&comparison.total);
    value["unit"] = comparison.unit.name().into();
    value["idle"] = json!({ "before": comparison.idle.before, "after": comparison.idle.after });
    value["percent"] = comparison.total.percent().into();
    value["frames"] = comparison.frames.iter().take(limit).map(describe).collect();
    if let Some([before, after]) = comparison.runs {
        value["runs"] = json!({ "before": before, "after": after });
    }
    value
}
