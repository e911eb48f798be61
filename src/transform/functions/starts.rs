//! Numbers the functions that share a name and a file, alike in profiles between which lines moved.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::row::{Row, only};
use crate::model::Start;

/// A line and a column in the last profile of a file, or where it would be there.
type Position = (i64, u32);

/// A function that has no namesake in its file: its line in one profile, and how far it has moved
/// from there by the last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Landmark {
    line: i64,
    shift: i64,
}

/// Sets each row's `number` and `start`. The rows end in another order.
pub(super) fn align(rows: &mut [Row], anonymous: Option<u32>) {
    if rows.iter().all(|row| row.start[0] == 0) {
        return;
    }
    rows.sort_unstable_by_key(|row| (row.place, row.name, Reverse(row.profile), row.start));
    let has_namesakes = |rows: &[Row]| {
        let mut profiles = rows.chunk_by(|a, b| a.profile == b.profile);
        Some(rows[0].name) == anonymous
            || profiles.any(|rows| only(rows.iter().map(|row| row.start)).is_none())
    };
    for file in rows.chunk_by_mut(|a, b| a.place == b.place) {
        let last = file.iter().map(|row| row.profile).max();
        let mut landmarks = BTreeMap::<usize, Vec<Landmark>>::new();
        for rows in file.chunk_by(|a, b| a.name == b.name).filter(|it| !has_namesakes(it)) {
            let target = rows[0].start[0];
            if Some(rows[0].profile) == last && target > 0 {
                for row in rows.iter().filter(|row| row.start[0] > 0) {
                    let line = i64::from(row.start[0]);
                    let landmark = Landmark { line, shift: i64::from(target) - line };
                    landmarks.entry(row.profile).or_default().push(landmark);
                }
            }
        }
        landmarks.values_mut().for_each(|it| it.sort_unstable());
        for rows in file.chunk_by_mut(|a, b| a.name == b.name).filter(|it| has_namesakes(it)) {
            let mut namesakes = Namesakes::default();
            for rows in rows.chunk_by_mut(|a, b| a.profile == b.profile) {
                namesakes.add(rows, landmarks.get(&rows[0].profile).map_or(&[], Vec::as_slice));
            }
        }
    }
}

/// The functions of one name and file.
#[derive(Default)]
struct Namesakes {
    numbers: BTreeMap<Position, usize>,
    /// By number: its start, and the last profile to have claimed it.
    functions: Vec<(Start, usize)>,
}

fn moved([line, column]: Start, shift: i64) -> Position {
    (i64::from(line) + shift, column)
}

impl Namesakes {
    /// The rows are those of one profile, in the order of their starts.
    fn add(&mut self, rows: &mut [Row], landmarks: &[Landmark]) {
        let gap = |row: &Row| landmarks.partition_point(|it| it.line <= row.start[0].into());
        for rows in rows.chunk_by_mut(|a, b| gap(a) == gap(b)) {
            let (above, below) = landmarks.split_at(gap(&rows[0]));
            let mut starts = Vec::from_iter(rows.iter().map(|row| row.start));
            starts.dedup();
            let around = [above.last(), below.first()].map(Option::<&Landmark>::copied);
            let numbers = self.add_between(around, &starts, rows[0].profile);
            for row in rows {
                row.number = numbers[starts.partition_point(|&it| it < row.start)];
                row.start = self.functions[row.number].0;
            }
        }
    }

    /// The number of the function at each of the starts between two landmarks.
    fn add_between(
        &mut self,
        around @ [above, below]: [Option<Landmark>; 2],
        starts: &[Start],
        profile: usize,
    ) -> Vec<usize> {
        let free = |it: &Self, number: usize| it.functions[number].1 != profile;
        let find = |it: &Self, at| it.numbers.get(&at).copied().filter(|&number| free(it, number));
        let [low, high] = around.map(|it| it.map(|it| (it.line + it.shift, 0)));
        let (low, high) = (low.unwrap_or((i64::MIN, 0)), high.unwrap_or((i64::MAX, 0)));
        let range = low..high.max(low);

        // Between landmarks that moved alike, no line was added. Elsewhere, take the shift that fits most.
        let is_rigid = above.zip(below).is_some_and(|(a, b)| a.shift == b.shift);
        let mut shifts = Vec::from_iter(around.iter().flatten().map(|it| it.shift));
        if !is_rigid {
            let ends = self.numbers.range(range.clone()).next_back().zip(starts.last());
            shifts.push(0);
            shifts.extend(ends.filter(|_| starts.len() > 1).map(|(a, b)| a.0.0 - i64::from(b[0])));
        }
        let misses =
            |shift| starts.iter().filter(|&&it| find(self, moved(it, shift)).is_none()).count();
        let shift = shifts.into_iter().min_by_key(|&it| misses(it)).unwrap_or(0);
        let mut found = Vec::from_iter(starts.iter().map(|&it| find(self, moved(it, shift))));
        found.iter().flatten().for_each(|&number| self.functions[number].1 = profile);

        // If as many are left on each side, they have kept their order and their columns.
        let left = Vec::from_iter((0..starts.len()).filter(|&at| found[at].is_none()));
        let others =
            self.numbers.range(range).take(2 * starts.len()).filter(|it| free(self, *it.1));
        let others = Vec::from_iter(others.map(|(position, &number)| (position.1, number)));
        if !is_rigid && others.len() == left.len() {
            for (&at, (column, number)) in left.iter().zip(others) {
                found[at] = (column == starts[at][1]).then_some(number);
            }
        }
        let claim = |(&start, found): (&Start, Option<usize>)| {
            let number = found.unwrap_or(self.functions.len());
            if found.is_none() {
                self.numbers.entry(moved(start, shift)).or_insert(number);
                self.functions.push((start, profile));
            }
            self.functions[number].1 = profile;
            number
        };
        starts.iter().zip(found).map(claim).collect()
    }
}
