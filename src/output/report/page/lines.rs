//! What the page's source view needs: a second tree, whose frames differ in their lines too, and the
//! text near those lines.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::contents::Contents;
use super::paths::{Labelling, Paths};
use crate::output::report::source_files::{SourceDirectory, SourceFiles};

/// The rank of a name, a file, and a line or 0.
type Site<'a> = (u32, Option<&'a str>, u32);

/// The tree, and the sites that are its labels with their files. `names` are those of the first tree.
pub(super) fn describe(
    contents: &Contents<'_>,
    by_name: &Labelling,
    names: &[u32],
    directory: &SourceDirectory,
) -> (Paths, Value) {
    let sites_of = |side: usize| {
        let view = contents.sides[side].stacks.view();
        // The source is that of the later side.
        let site = |(at, &rank): (usize, &u32)| match view.frame_or_inferred(at) {
            frame if side == 0 => (rank, frame.file, frame.line.unwrap_or(0)),
            _ => (rank, None, 0),
        };
        Vec::from_iter(by_name.ranks[side].iter().enumerate().map(site))
    };
    let by_side: Vec<Vec<Site<'_>>> = (0..contents.sides.len()).map(sites_of).collect();
    let sites = Vec::from_iter(BTreeSet::from_iter(by_side.iter().flatten().copied()));
    let rank_of = |site: &Site<'_>| sites.partition_point(|it| it < site) as u32;
    let ranks = by_side.iter().map(|side| side.iter().map(rank_of).collect()).collect();
    let paths = Paths::new(contents, &Labelling { count: sites.len(), ranks });

    let used = || paths.used.iter().map(|&rank| sites[rank as usize]);
    let mut lines = BTreeMap::<_, BTreeSet<_>>::new();
    for (file, line) in used().filter_map(|(_, file, line)| Some((file?, line))) {
        lines.entry(file).or_default().extend((line > 0).then_some(line));
    }
    let found = SourceFiles::new(directory, sites.iter().filter_map(|site| site.1).collect());
    let files = lines.iter().map(|(&file, wanted)| match found.excerpt(file, wanted) {
        Ok(excerpt) => json!({ "name": excerpt.path, "lines": excerpt.lines }),
        Err(why) => json!({ "name": contents.without_homes(file), "lines": [], "missing": why }),
    });
    let file_numbers = BTreeMap::from_iter(lines.keys().copied().zip(0..));
    let name_numbers = BTreeMap::from_iter(names.iter().copied().zip(0..));
    let site = |(rank, file, line): Site<'_>| {
        json!([name_numbers[&rank], file.map_or(-1, |it| file_numbers[it]), line])
    };
    let description =
        json!({ "files": Value::from_iter(files), "sites": Value::from_iter(used().map(site)) });
    (paths, description)
}
