//! Matches the files and modules of profiles that were built in different directories, or under
//! different names.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;

use ahash::{HashMap, HashSet};

use super::row::{Place, Row, only};
use crate::model::Interner;
use crate::names::path::suffixes;

/// Paths are compared by at most this many components.
const DEPTH: usize = 32;

/// Gives each row the place that stands for its own in the last profile that has it.
pub(super) fn align(rows: &mut [Row], texts: &Interner) {
    let (mut known, mut known_names) = (BTreeSet::new(), HashMap::default());
    for rows in rows.chunk_by_mut(|a, b| a.profile == b.profile).rev() {
        let own = BTreeSet::from_iter(rows.iter().filter_map(|row| row.place));
        let mut pairs = Pairs::default();
        own.intersection(&known).for_each(|&place| _ = pairs.add(place, place));
        if pairs.to_known.len() < own.len() && !known.is_empty() {
            pairs.add_by_path(&own, &known, texts);
            pairs.add_by_functions(rows, &known_names);
        }
        for row in rows {
            let Some(place) = &mut row.place else { continue };
            *place = pairs.to_known.get(place).copied().unwrap_or(*place);
            known.insert(*place);
            note(&mut known_names, row.name, *place);
        }
    }
}

/// Keeps the place of a key, or `None` once it has had several.
fn note<K: Hash + Eq>(places: &mut HashMap<K, Option<Place>>, key: K, place: Place) {
    let entry = places.entry(key).or_insert(Some(place));
    *entry = entry.filter(|&it| it == place);
}

/// The places of one profile, each with one of the later profiles.
#[derive(Default)]
struct Pairs {
    to_known: HashMap<Place, Place>,
    taken: HashSet<Place>,
}

impl Pairs {
    fn add(&mut self, own: Place, known: Place) -> bool {
        let is_free = own.is_file() == known.is_file()
            && !self.to_known.contains_key(&own)
            && self.taken.insert(known);
        self.to_known.extend(is_free.then_some((own, known)));
        is_free
    }

    /// Pairs paths with an end that no other has, and then the others in the directories that this pairs.
    fn add_by_path(&mut self, own: &BTreeSet<Place>, known: &BTreeSet<Place>, texts: &Interner) {
        let path = |place: Place| texts.text(place.text());
        let ends = |place| suffixes(path(place)).take(DEPTH);
        let start = |place, end: &str| &path(place)[..path(place).len() - end.len()];
        let [own_ends, known_ends] = [own, known].map(|places| {
            let mut by_end = HashMap::default();
            for &place in places.iter().filter(|place| place.is_file()) {
                ends(place).for_each(|end| note(&mut by_end, end, place));
            }
            by_end
        });
        let files = || own.iter().copied().filter(|place| place.is_file());
        let mut directories = HashMap::default();
        for place in files() {
            let shared = ends(place).filter(|end| own_ends[end].is_some());
            let longest = shared.filter_map(|end| Some((end, (*known_ends.get(end)?)?))).last();
            if let Some((end, other)) = longest
                && self.add(place, other)
            {
                directories.insert(start(place, end), start(other, end));
            }
        }
        for place in files() {
            let moved = ends(place).find_map(|end| {
                let moved = [directories.get(start(place, end))?, end].concat();
                texts.find(moved.as_bytes()).map(Place::File).filter(|it| known.contains(it))
            });
            moved.inspect(|&other| _ = self.add(place, other));
        }
    }

    /// Pairs what is left by the functions that are nowhere else, as `app-old` and `app-new` share `main`.
    fn add_by_functions(&mut self, rows: &[Row], known_names: &HashMap<u32, Option<Place>>) {
        let mut votes = BTreeMap::new();
        for rows in rows.chunk_by(|a, b| a.name == b.name) {
            let own = only(rows.iter().filter_map(|row| row.place));
            if let Some(pair) = own.zip(known_names.get(&rows[0].name).copied().flatten()) {
                *votes.entry(pair).or_insert(0usize) += 1;
            }
        }
        let mut votes = Vec::from_iter(votes);
        votes.sort_by_key(|vote| Reverse(vote.1));
        votes.into_iter().for_each(|((own, known), _)| _ = self.add(own, known));
    }
}
