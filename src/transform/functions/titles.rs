//! Names the functions that share a name, with as little of their places as tells them apart.

use std::collections::BTreeMap;

use ahash::HashMap;

use super::row::{Place, Row, only};
use super::site::ANONYMOUS;
use crate::model::{Interner, Start};
use crate::names::path::suffixes;

/// A path that needs more components than this is shown whole.
const DEPTH: usize = 32;

/// The title of each row of one name, or none if each may keep the name that it has. The rows are
/// sorted by profile.
pub(super) fn of(name: &str, rows: &[Row], texts: &Interner) -> Vec<String> {
    let function = |row: &Row| Some((row.place?, row.number));
    let functions =
        BTreeMap::from_iter(rows.iter().filter_map(|it| Some((function(it)?, it.start))));
    if (functions.len() <= 1 && name != ANONYMOUS) || differs_only_in_detail(rows) {
        return Vec::new();
    }
    let titles = with_places(name, &functions, texts);
    rows.iter().map(|row| function(row).map_or(name, |it| &titles[&it]).to_owned()).collect()
}

/// No profile has two, and some know its file where the others know only its module.
fn differs_only_in_detail(rows: &[Row]) -> bool {
    let functions = |is_file: bool| {
        let rows = rows.iter().filter(move |row| row.place.map(Place::is_file) == Some(is_file));
        rows.map(|row| (row.place, row.number))
    };
    let has_both = |rows: &[Row]| {
        [true, false]
            .iter()
            .all(|&it| rows.iter().any(|row| row.place.map(Place::is_file) == Some(it)))
    };
    [true, false].into_iter().all(|is_file| only(functions(is_file)).is_some())
        && !rows.chunk_by(|a, b| a.profile == b.profile).any(has_both)
}

fn count<K: std::hash::Hash + Eq>(keys: impl Iterator<Item = K>) -> HashMap<K, usize> {
    let mut counts = HashMap::default();
    keys.for_each(|key| *counts.entry(key).or_default() += 1);
    counts
}

fn with_places(
    name: &str,
    functions: &BTreeMap<(Place, usize), Start>,
    texts: &Interner,
) -> HashMap<(Place, usize), String> {
    let ends = |place: Place| suffixes(texts.text(place.text())).take(DEPTH);
    let in_place = count(functions.keys().map(|it| it.0));
    let on_line = count(functions.iter().map(|(function, start)| (function.0, start[0])));
    let with_end = count(in_place.keys().flat_map(|&place| ends(place)));
    let mut with_title = HashMap::<String, usize>::default();
    let title = |(&function @ (place, _), &[line, column]): (&(Place, usize), &Start)| {
        let end = ends(place).find(|end| with_end[end] == 1);
        let mut text = end.unwrap_or(texts.text(place.text())).to_owned();
        if line > 0 && (in_place[&place] > 1 || (name == ANONYMOUS && !text.is_empty())) {
            text += &format!(":{line}");
            text.extend((column > 0 && on_line[&(place, line)] > 1).then(|| format!(":{column}")));
        }
        // One that is gone may have started where another does now.
        let uses = with_title.entry(text.clone()).or_default();
        *uses += 1;
        text.extend((*uses > 1).then(|| format!(" #{uses}")));
        let title = match name {
            _ if text.is_empty() => name.to_owned(),
            ANONYMOUS => format!("(anonymous {text})"),
            _ => format!("{name} ({text})"),
        };
        (function, title)
    };
    functions.iter().map(title).collect()
}
