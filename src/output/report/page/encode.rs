//! The page's data, which `decode.js` reads.
//!
//! It is a row of sections, each after its length. Numbers are LEB128, and each sort has a section of
//! its own, which compresses best. Nodes come depth first, and names in the order of their first use.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::contents::{Contents, MergedMetric, Origin};
use super::lines;
use super::paths::{Labelling, Paths};
use super::timeline::Axes;
use crate::output::report::SourceDirectory;

use crate::output::report::labels::{Labels, labels};
use crate::output::report::script::unit_table;
use crate::scan::bytes::common_prefix;
use crate::scan::number::push_leb128;

fn section(bytes: &[u8], out: &mut dyn Write) -> io::Result<()> {
    let mut length = Vec::new();
    push_leb128(bytes.len() as u64, &mut length);
    out.write_all(&length).and_then(|()| out.write_all(bytes))
}

fn numbers(numbers: impl Iterator<Item = u64>, out: &mut dyn Write) -> io::Result<()> {
    let mut bytes = Vec::new();
    numbers.for_each(|number| push_leb128(number, &mut bytes));
    section(&bytes, out)
}

/// Modules and files in the order of their first use, and the number there of each of `Contents::places`.
fn used_places<'a>(contents: &'a Contents<'_>, used: &[u32]) -> (Vec<&'a str>, Vec<u32>) {
    let (mut texts, mut numbers) = (Vec::new(), vec![0; contents.places.len() + 2]);
    numbers[1] = 1;
    let origins = used.iter().map(|&label| contents.origins[label as usize]);
    for place in origins.flat_map(|it| [it.module, it.file]).filter(|&it| it > 1) {
        if numbers[place as usize] == 0 {
            numbers[place as usize] = texts.len() as u32 + 2;
            texts.push(contents.places.text(place - 2));
        }
    }
    (texts, numbers)
}

fn write_names(
    contents: &Contents<'_>,
    used: &[u32],
    places: &[u32],
    out: &mut dyn Write,
) -> io::Result<()> {
    let names = Vec::from_iter(used.iter().map(|&label| contents.names.text(label)));
    let previous = [""].into_iter().chain(names.iter().copied());
    let shared = Vec::from_iter(
        previous.zip(&names).map(|(a, b)| common_prefix(a.as_bytes(), b.as_bytes())),
    );
    numbers(shared.iter().map(|&length| length as u64), out)?;
    let rests =
        names.iter().zip(shared).flat_map(|(name, shared)| [&name.as_bytes()[shared..], b"\n"]);
    section(&Vec::from_iter(rests).concat(), out)?;

    let labels = labels(&names);
    let cuts: [fn(&str, &Labels) -> usize; 4] = [
        |_, it| it.middle.start,
        |name, it| name.len() - it.middle.end,
        |_, it| it.short.start - it.middle.start,
        |_, it| it.middle.end - it.short.end,
    ];
    for cut in cuts {
        numbers(names.iter().zip(&labels).map(|(name, it)| cut(name, it) as u64), out)?;
    }
    for channel in 0..3 {
        let colours = used.iter().map(|&label| contents.origins[label as usize].colour);
        section(&Vec::from_iter(colours.map(|it| it.0[channel])), out)?;
    }
    let parts: [&dyn Fn(Origin) -> u32; 4] =
        [&|it| places[it.module as usize], &|it| places[it.file as usize], &|it| it.line, &|it| {
            it.is_shared.into()
        }];
    for part in parts {
        numbers(used.iter().map(|&label| part(contents.origins[label as usize]).into()), out)?;
    }
    Ok(())
}

/// What the header says of a tree, and its sections.
fn tree(contents: &Contents<'_>, axes: Option<&Axes>, paths: Paths) -> (Value, Vec<Vec<u8>>) {
    let (timeline, cells) = axes.map(|it| it.encode(contents, &paths)).unwrap_or_default();
    let Paths { count, rises, codes, weights, parts, .. } = paths;
    let sections = [rises, codes].into_iter().chain(weights).chain(cells).collect();
    (json!({ "nodes": count, "parts": parts, "timeline": timeline }), sections)
}

pub(super) fn write(
    contents: &Contents<'_>,
    source: Option<&SourceDirectory>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let ((labelling, by_rank), axes) = (Labelling::by_name(contents), Axes::new(contents));
    let paths = Paths::new(contents, &labelling);
    let used = Vec::from_iter(paths.used.iter().map(|&rank| by_rank[rank as usize]));
    let (by_line, source) =
        source.map(|it| lines::describe(contents, &labelling, &paths.used, it)).unzip();
    let trees = [paths].into_iter().chain(by_line).map(|it| tree(contents, axes.as_ref(), it));
    let (trees, sections): (Vec<_>, Vec<_>) = trees.unzip();
    let (places, place_numbers) = used_places(contents, &used);
    let metric = |MergedMetric { name, unit, idle, .. }: &MergedMetric| json!({ "name": name, "unit": unit_table(unit), "idle": idle });
    let header = json!({
        "trees": trees,
        "names": used.len(),
        "metrics": Value::from_iter(contents.metrics.iter().map(metric)),
        "hasBase": contents.sides.len() > 1,
        "isReversed": contents.is_reversed,
        "places": places,
        "source": source,
        "warnings": contents.warnings,
    });
    section(header.to_string().as_bytes(), out)?;
    sections.into_iter().flatten().try_for_each(|bytes| section(&bytes, out))?;
    write_names(contents, &used, &place_numbers, out)
}
