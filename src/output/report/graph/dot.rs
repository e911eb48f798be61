//! Prints a graph.

use std::io::{self, Write};

use super::model::{Graph, TotalAndCalls};
use crate::detect::registry;
use crate::diagnostics::Unit;
use crate::engine::Property;
use crate::model::Profile;
use crate::output::report::quantity::{idle_left_out, in_column, percent, quantity, three_digits};

/// Template names run to thousands of characters, and one such box would dwarf the graph.
const LONGEST_NAME: usize = 100;
/// Timer names are chosen by hand, so they are cut only where Graphviz would fail.
const LONGEST_TIMER_NAME: usize = 1500;

/// Text for a quoted label, with the middle left out if it has more than `longest` characters.
fn escape(text: &str, longest: usize) -> String {
    let length = text.chars().count();
    let gap = if length > longest { longest / 2..length - longest / 2 } else { 0..0 };
    let mut label = String::new();
    for (index, (at, c)) in text.char_indices().enumerate() {
        match c {
            _ if gap.contains(&index) => label.extend((index == gap.start).then_some('…')),
            '\\' | '"' => label.extend(['\\', c]),
            '&' if starts_with_entity(&text[at + 1..]) => label.push_str("&amp;"),
            // XML has no place for the last two, and Graphviz passes them on.
            _ if c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}') => {
                label.push(char::REPLACEMENT_CHARACTER)
            }
            _ => label.push(c),
        }
    }
    label
}

/// Graphviz decodes `&lt;` and its like even in plain labels.
fn starts_with_entity(after_ampersand: &str) -> bool {
    let rest = after_ampersand.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '#');
    rest.starts_with(';') && rest.len() < after_ampersand.len()
}

fn amount(weight: u64, unit: &Unit, with_units: bool) -> String {
    match unit.nanoseconds() {
        _ if with_units => escape(&quantity(weight, unit), LONGEST_NAME),
        Some(ns) => three_digits(weight as f64 * ns as f64 / 1e9),
        None => in_column(weight, &unit.with_base(&Unit::Unknown)).replace(',', ""),
    }
}

fn caption(
    graph: &Graph<'_>,
    profile: &Profile,
    is_timer_output: bool,
    with_units: bool,
) -> Vec<String> {
    let (unit, left_out) = (profile.stacks.unit(), &graph.left_out);
    let mut lines = Vec::new();
    if !is_timer_output || unit.nanoseconds().is_none() {
        lines.push(match unit.base().0 {
            _ if with_units => "total and (self)".into(),
            Unit::Unknown => "total and (self) weight".into(),
            _ if unit.nanoseconds().is_some() => "total and (self) time in seconds".into(),
            _ => {
                format!("total and (self) weight in {}", escape(unit.base().0.name(), LONGEST_NAME))
            }
        });
    }
    let idle = idle_left_out(profile.stacks.idle(), profile.stacks.total(), unit);
    lines.extend(idle.map(|text| escape(&text, LONGEST_NAME)));
    if left_out.nodes > 0 {
        let (shown, all) = (graph.nodes.len(), graph.nodes.len() + left_out.nodes);
        let share = percent(left_out.own_weight.into(), profile.stacks.total().into());
        lines.push(format!("showing the heaviest {shown} of {all} nodes"));
        lines.push(format!(
            "left out: {} nodes, with {share} of the self weight, and {} light edges",
            left_out.nodes, left_out.edges
        ));
        lines.push("a dotted edge passes through nodes that were left out".into());
    }
    lines
}

pub(super) fn write(
    graph: &Graph<'_>,
    profile: &Profile,
    with_units: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (unit, whole) = (profile.stacks.unit(), profile.stacks.total());
    let is_timer_output = registry::is_one_with(&profile.notes.formats, Property::HasNamedTimers);
    let longest = if is_timer_output { LONGEST_TIMER_NAME } else { LONGEST_NAME };
    let calls = |sums: &TotalAndCalls| match graph.has_calls {
        true => format!("\\n{}×", sums.calls),
        false => String::new(),
    };

    // Without one, a picture shows the ids of nodes.
    let tooltip = |nodes: &[usize]| {
        let names = Vec::from_iter(
            nodes.iter().map(|&at| escape(graph.nodes[at].function, LONGEST_TIMER_NAME)),
        );
        if with_units { format!(r#", tooltip="{}""#, names.join(" → ")) } else { String::new() }
    };

    writeln!(out, "digraph timings {{\n  node [shape=box, style=filled, fontcolor=white];")?;
    let caption = caption(graph, profile, is_timer_output, with_units);
    if !caption.is_empty() {
        writeln!(out, "  graph [labelloc=t, labeljust=l, label=\"{}\\l\"];", caption.join("\\l"))?;
    }
    for (number, node) in graph.nodes.iter().enumerate() {
        let share = if whole == 0 { 0.0 } else { node.sums.total.weight as f64 / whole as f64 };
        writeln!(
            out,
            r#"  n{number} [label="{}\n{}\n{}\n({}){}", fillcolor="{:.4} 1.0 0.6"{}];"#,
            escape(node.function, longest),
            escape(&node.context, longest),
            amount(node.sums.total.weight, unit, with_units),
            amount(node.own, unit, with_units),
            calls(&node.sums),
            250.0 / 360.0 * (1.0 - share.sqrt()),
            tooltip(&[number]),
        )?;
    }
    for (edge, sums) in &graph.edges {
        let (calls, style) = match edge.is_indirect {
            true => (String::new(), ", style=dotted"),
            false => (calls(sums), ""),
        };
        let total = amount(sums.total.weight, unit, with_units);
        writeln!(
            out,
            r#"  n{} -> n{} [label="{total}{calls}"{style}{}];"#,
            edge.from,
            edge.to,
            tooltip(&[edge.from, edge.to])
        )?;
    }
    writeln!(out, "}}")
}
