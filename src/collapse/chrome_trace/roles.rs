//! What the spans of each compiler's trace stand for. A span's name is its step, and then its detail.

use crate::engine::Roles;
use crate::model::Frame;

/// In a trace that was made from a ninja log, a span is named after what it built.
const OUTPUTS: [&str; 7] = [".o", ".obj", ".a", ".lib", ".so", ".dll", ".exe"];

fn of_clang(name: &str, depth: usize) -> Roles<'_> {
    let (step, detail) = name.split_once(' ').map_or((name, None), |it| (it.0, Some(it.1)));
    let none = Roles::default();
    match step {
        "Source" => Roles { header: detail, ..none },
        "InstantiateClass" | "InstantiateFunction" => Roles { template: detail, ..none },
        // Optimising a function and generating its code are steps of two pass managers.
        "PassManager<Function>" | "OptFunction" => Roles { function: detail, ..none },
        "OptModule" => Roles { subject: detail, ..none },
        _ if depth == 1 => Roles::phase(step),
        _ => none,
    }
}

fn of_scalac(name: &str, depth: usize) -> Roles<'_> {
    match depth {
        1 => Roles::phase(name),
        2 if name.ends_with(".scala") || name.ends_with(".java") => Roles::unit(name),
        _ => Roles::default(),
    }
}

/// tsc names the file after a step, and dune below the program that it ran.
fn of_others(name: &str, depth: usize) -> Roles<'_> {
    if depth == 0 && OUTPUTS.iter().any(|it| name.ends_with(it)) {
        return Roles::unit(name);
    }
    let (step, unit) = match name.split_once(' ') {
        Some((step, file)) => {
            (step, (step.ends_with("SourceFile") || step == "transformNodes").then_some(file))
        }
        None => (name, (depth == 1 && name.contains('.')).then_some(name)),
    };
    Roles { unit, phase: (depth == 0).then_some(step), ..Roles::default() }
}

pub(super) fn of<'a>(frame: &Frame<'a>, callers: &[&'a str]) -> Roles<'a> {
    match callers.first().unwrap_or(&frame.name) {
        root if root.starts_with("ExecuteCompiler") => of_clang(frame.name, callers.len()),
        root if root.starts_with("scalac-") => of_scalac(frame.name, callers.len()),
        _ => of_others(frame.name, callers.len()),
    }
}
