//! The cells of the page's timeline, on the nodes of the page.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::contents::Contents;
use super::paths::Paths;
use crate::model::timeline::{Cell, MAIN_SERIES, MOST_SLICES, Series, Timeline, sum_cells};
use crate::output::report::quantity::grouped;
use crate::scan::number::{common_divisor_of, push_leb128};

const MOST_LANES: usize = 64;

/// What both sides share.
pub(super) struct Axes {
    slice_ns: u64,
    /// The heaviest first. A lane whose name is empty is that of unknown threads.
    pub lanes: Vec<String>,
    /// By side and thread.
    lane_numbers: Vec<Vec<u32>>,
}

fn timelines<'a>(contents: &'a Contents<'_>) -> Option<Vec<&'a Timeline>> {
    contents.sides.iter().map(|side| side.stacks.view().timeline()).collect()
}

/// A thread's id is shown only beside a namesake. Two runs have no ids in common.
fn lane_names(timeline: &Timeline, is_alone: bool) -> Vec<String> {
    let mut ids = BTreeMap::<_, Vec<_>>::new();
    timeline.lanes().for_each(|(name, id)| ids.entry(name).or_default().push(id));
    ids.values_mut().for_each(Vec::dedup);
    let name = |(name, id): (&str, &str)| match is_alone && !id.is_empty() && ids[name].len() > 1 {
        true => format!("{name} [{id}]").trim_start().into(),
        false => name.into(),
    };
    timeline.lanes().map(name).collect()
}

impl Axes {
    pub fn new(contents: &Contents<'_>) -> Option<Self> {
        let timelines = timelines(contents)?;
        let names = Vec::from_iter(timelines.iter().map(|it| lane_names(it, timelines.len() == 1)));
        let mut weights = BTreeMap::<&str, u128>::new();
        for (timeline, names) in timelines.iter().zip(&names) {
            let mut by_thread = vec![None; names.len()];
            for Series { metric, cells, .. } in &timeline.series {
                for cell in cells {
                    let weight = if metric == MAIN_SERIES { cell.weight } else { 0 };
                    *by_thread[cell.thread as usize].get_or_insert(0) += u128::from(weight);
                }
            }
            for (name, weight) in names.iter().zip(by_thread) {
                weight.inspect(|weight| *weights.entry(name).or_default() += weight);
            }
        }
        let mut ranked = Vec::from_iter(weights.keys().copied());
        ranked.sort_by_key(|name| Reverse(weights[name]));
        let ranks = BTreeMap::from_iter(ranked.iter().copied().zip(0..));
        let number =
            |name: &String| ranks.get(&**name).map_or(0, |&it| (MOST_LANES as u32 - 1).min(it));
        let mut lanes =
            Vec::from_iter(ranked.iter().take(MOST_LANES).map(|name| contents.without_homes(name)));
        if ranked.len() > MOST_LANES {
            lanes[MOST_LANES - 1] =
                format!("{} others", grouped((ranked.len() - MOST_LANES + 1) as u64));
        }
        Some(Self {
            slice_ns: timelines.iter().map(|it| it.slice_ns()).max()?,
            lanes,
            lane_numbers: names.iter().map(|names| names.iter().map(number).collect()).collect(),
        })
    }

    /// The cells of one metric and side, and whether they have times. `None` unless they hold just the
    /// weight that the nodes do.
    fn cells(
        &self,
        contents: &Contents<'_>,
        paths: &Paths,
        metric: usize,
        side: usize,
    ) -> Option<(Vec<Cell>, bool)> {
        let view = contents.view(side, metric)?;
        let (timeline, places) = (view.timeline()?, &paths.places[side]);
        let name = if metric == 0 { MAIN_SERIES } else { &contents.metrics[metric].name };
        let series = timeline.series.iter().find(|it| it.metric == name);
        let slices_per_slice = self.slice_ns / timeline.slice_ns();
        let on_page = |&Cell { stack, thread, slice, weight }: &Cell| Cell {
            stack: places[stack as usize],
            thread: self.lane_numbers[side][thread as usize],
            slice: (u64::from(slice) / slices_per_slice) as u32,
            weight,
        };
        let mut cells = Vec::from_iter(series.iter().flat_map(|it| &it.cells).map(on_page));
        let mut balances = vec![0i128; paths.count + 1];
        view.nodes()
            .zip(places)
            .for_each(|(node, &at)| balances[at as usize] += i128::from(node.own()));
        cells.iter().for_each(|cell| balances[cell.stack as usize] -= i128::from(cell.weight));
        sum_cells(&mut cells);
        balances.iter().all(|&it| it == 0).then(|| (cells, series.is_none_or(|it| it.has_times)))
    }

    /// What `decode.js` must know, and three sections for each side of each metric that has cells.
    pub fn encode(&self, contents: &Contents<'_>, paths: &Paths) -> (Value, Vec<Vec<u8>>) {
        let (mut metrics, mut sections, mut slices) = (Vec::new(), Vec::new(), 1);
        for metric in 0..contents.metrics.len() {
            let sides =
                (0..contents.sides.len()).map(|side| self.cells(contents, paths, metric, side));
            let sides: Option<Vec<_>> = sides.collect();
            metrics.push(sides.as_ref().map(|sides| {
                let counts = Vec::from_iter(sides.iter().map(|it| it.0.len()));
                json!({ "counts": counts, "hasTimes": sides.iter().all(|it| it.1) })
            }));
            for (cells, _) in sides.iter().flatten() {
                slices = cells.iter().fold(slices, |most, cell| most.max(cell.slice + 1));
                sections.extend(columns(cells));
            }
        }
        (
            json!({ "sliceNs": self.slice_ns, "slices": slices, "lanes": self.lanes, "metrics": metrics }),
            sections,
        )
    }
}

/// Steps from node to node, steps from place to place within a node, and weights after their divisor.
fn columns(cells: &[Cell]) -> [Vec<u8>; 3] {
    let [mut nodes, mut places, mut weights] = [const { Vec::new() }; 3];
    let step = common_divisor_of(cells.iter().map(|cell| cell.weight));
    push_leb128(step, &mut weights);
    let mut last = (0, 0);
    for &Cell { stack, thread, slice, weight } in cells {
        let place = u64::from(thread) * MOST_SLICES + u64::from(slice);
        push_leb128((stack - last.0).into(), &mut nodes);
        push_leb128(if stack == last.0 { place - last.1 } else { place }, &mut places);
        push_leb128(weight / step, &mut weights);
        last = (stack, place);
    }
    [nodes, places, weights]
}
