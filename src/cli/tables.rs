//! The commands that answer with a table, or with JSON: `top`, `tree`, `callers`, `list` and `phases`.

use collapse_any::report::tree::{Row, Tree};
use collapse_any::report::{PhaseRun, PhaseTotal, ScalaRuns, SourceDirectory, callers, list, top};
use collapse_any::transform::GroupBy;
use serde_json::{Number, Value, json};

use super::args::{self, Callers, List, Top};
use super::failure::{Failure, Outcome};
use super::output::{self, Output};
use super::read;

pub fn write_json(output: &Output, value: &Value) -> Outcome {
    output.write(|out| writeln!(out, "{value:#}"))
}

/// `--limit 0` means all.
pub fn most(limit: usize) -> usize {
    if limit == 0 { usize::MAX } else { limit }
}

pub fn top(Top { inputs, limit, sort, json, reading }: &Top) -> Outcome {
    let (profile, output) = read::profile(inputs, reading, reading.function_request())?;
    let (stacks, common) = (&profile.stacks, &reading.common);
    let mut frames = top::frames(stacks, (*sort).into());
    frames.truncate(most(*limit));
    if !json {
        let columns = output::screen(common).columns;
        return output.write(|out| top::write_table(&frames, stacks, columns, out));
    }
    let share = |weight: u64| weight as f64 / stacks.total() as f64;
    let describe = |frame: &top::Frame<'_>| {
        json!({
            "name": frame.name,
            "self": frame.own,
            "self_share": share(frame.own),
            "total": frame.total,
            "total_share": share(frame.total),
        })
    };
    let frames: Value = frames.iter().map(describe).collect();
    write_json(
        &output,
        &json!({ "unit": stacks.unit().name(), "total": stacks.total(), "idle": stacks.idle(), "frames": frames }),
    )
}

pub fn tree(args::Tree { inputs, min_share, json, reading }: &args::Tree) -> Outcome {
    let (profile, output) = read::profile(inputs, reading, reading.function_request())?;
    let (tree, common) = (Tree::new(&profile.stacks, *min_share), &reading.common);
    if !json {
        return output.write(|out| tree.write(output::screen(common), out));
    }
    // A list and not nested objects, since JSON parsers give up on deep ones.
    let describe = |Row { depth, name, own, total, left_out, is_estimated, .. }: &Row| {
        let mut row = json!({ "depth": depth, "name": name, "self": own, "total": total, "left_out": left_out });
        if *is_estimated {
            row["estimated"] = true.into();
        }
        row
    };
    let value = json!({
        "unit": tree.unit.name(),
        "total": tree.total,
        "idle": tree.idle,
        "reversed": tree.is_reversed,
        "frames": Value::from_iter(tree.rows.iter().map(describe)),
        "left_out": { "weight": tree.left_out_weight, "paths": tree.left_out_paths },
    });
    write_json(&output, &value)
}

fn no_match(pattern: &str) -> Failure {
    Failure::Refused(format!(
        "{pattern:?} matches no frame that has weight; `top --limit 0` lists them"
    ))
}

pub fn list(List { pattern, inputs, source, json, reading }: &List) -> Outcome {
    let (query, directory) = (list::Query::new(pattern)?, SourceDirectory::new(source)?);
    let mut request = reading.function_request();
    // So lines are kept, and an input without any is refused.
    request.group_by = GroupBy::Line;
    let (profile, output) = read::profile(inputs, reading, request)?;
    let stacks = &profile.stacks;
    let functions = query.functions(stacks, &directory);
    if functions.is_empty() {
        return Err(no_match(pattern));
    } else if !json {
        return output.write(|out| {
            list::write_listing(&functions, stacks, output::screen(&reading.common), out)
        });
    }
    let line = |it: &list::Line| json!({ "line": it.number, "self": it.own, "total": it.total, "text": it.text });
    let describe = |function: &list::Function<'_>| {
        json!({
            "name": function.name,
            "file": function.file,
            "source": function.source,
            "missing": function.missing,
            "self": function.own,
            "total": function.total,
            "lines": Value::from_iter(function.lines.iter().map(line)),
        })
    };
    let functions = Value::from_iter(functions.iter().map(describe));
    write_json(
        &output,
        &json!({ "unit": stacks.unit().name(), "total": stacks.total(), "idle": stacks.idle(), "functions": functions }),
    )
}

pub fn callers(Callers { pattern, inputs, limit, json, reading }: &Callers) -> Outcome {
    let query = callers::Query::new(pattern)?;
    let (profile, output) = read::profile(inputs, reading, reading.function_request())?;
    let (stacks, common) = (&profile.stacks, &reading.common);
    let frames = query.frames(stacks);
    if frames.is_empty() {
        return Err(no_match(pattern));
    } else if !json {
        return output.write(|out| {
            callers::write_table(&frames, stacks, most(*limit), output::screen(common), out)
        });
    }
    let list = |neighbours: &[callers::Neighbour<'_>]| {
        Value::from_iter(
            neighbours.iter().map(|it| json!({ "name": it.name, "weight": it.weight })),
        )
    };
    let describe = |frame: &callers::Frame<'_>| {
        json!({
            "name": frame.name,
            "self": frame.own,
            "total": frame.total,
            "callers": list(&frame.callers),
            "callees": list(&frame.callees),
        })
    };
    let frames: Value = frames.iter().map(describe).collect();
    write_json(
        &output,
        &json!({ "unit": stacks.unit().name(), "total": stacks.total(), "idle": stacks.idle(), "frames": frames }),
    )
}

pub fn phases_json(build: &ScalaRuns) -> Outcome<Value> {
    let totals = build.phase_totals();
    let total = Number::from_u128(totals.iter().map(|phase| phase.weight).sum());
    let total = total.ok_or_else(|| collapse_any::Error::from(collapse_any::Limit::Sum))?;
    let run = |PhaseRun { id, task, phases, .. }| {
        let phases = phases.iter().map(|(name, weight)| json!({ "name": name, "weight": weight }));
        json!({ "id": id, "task": task, "phases": Value::from_iter(phases) })
    };
    let phase = |PhaseTotal { name, weight, runs, .. }| json!({ "name": name, "weight": Number::from_u128(weight), "runs": runs });
    Ok(json!({
        "unit": build.unit().name(),
        "total": total,
        "runs": Value::from_iter(build.runs().map(run)),
        "phases": Value::from_iter(totals.into_iter().map(phase)),
    }))
}
