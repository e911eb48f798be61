//! Who calls a frame, and what it calls.
//!
//! ```
//! # #[cfg(feature = "regex")] {
//! use collapse_any::{Occurrences, report::callers};
//!
//! let mut stacks = Occurrences::new();
//! stacks.insert(["main", "parse", "lex"], 20)?;
//! stacks.insert(["main", "parse"], 10)?;
//! let parse = &callers::Query::new("^parse$")?.frames(&stacks)[0];
//! assert_eq!((parse.own, parse.total), (10, 30));
//! assert_eq!((parse.callers[0].name, parse.callees[0].weight), ("main", 20));
//! # }
//! # Ok::<(), collapse_any::Error>(())
//! ```

use std::cmp::Reverse;
use std::io::{self, BufWriter, Write};

use ahash::HashMap;

use super::inclusive_total::InclusiveTotal;
use super::quantity::{counted, idle_left_out, in_column, percent, quantity};
use super::table::{Screen, Table, TableRow};
use crate::diagnostics::Result;
use crate::model::Occurrences;
use crate::model::view::View;
use crate::transform::Patterns;

/// One name, over all stacks. A stack counts once in each figure, however often the name recurs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// The frame's name.
    pub name: &'a str,
    /// The weight of the stacks whose leaf it is.
    pub own: u64,
    /// The weight of the stacks that hold it.
    pub total: u64,
    /// Heaviest first. A frame that calls itself is among its callers and its callees.
    pub callers: Vec<Neighbour<'a>>,
    /// Heaviest first.
    pub callees: Vec<Neighbour<'a>>,
}

/// A caller or a callee.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Neighbour<'a> {
    /// Its name.
    pub name: &'a str,
    /// The weight of the stacks that hold the call.
    pub weight: u64,
}

/// The frames to report on.
#[derive(Clone, Debug)]
pub struct Query(Patterns);

/// A name goes by the index of its first frame.
#[derive(Default)]
struct SumsByName {
    own_and_total: Vec<(u64, InclusiveTotal)>,
    edge_numbers: HashMap<[u32; 2], usize>,
    edges: Vec<InclusiveTotal>,
}

fn sum(view: &View<'_>, first_of_name: &[u32], is_match: &[bool]) -> SumsByName {
    let mut sums = SumsByName {
        own_and_total: vec![Default::default(); is_match.len()],
        ..SumsByName::default()
    };
    let mut path = Vec::<(u32, Option<usize>)>::new();
    for (node, depth) in view.walk_weighted() {
        for (name, edge) in path.drain(depth..) {
            sums.own_and_total[name as usize].1.leave();
            edge.inspect(|&edge| sums.edges[edge].leave());
        }
        let name = first_of_name[node.frame_index().unwrap_or_default()];
        let (own, total) = &mut sums.own_and_total[name as usize];
        *own += node.as_leaf(depth);
        total.enter(node.total());
        let above = path.last().map(|level| level.0);
        let edge =
            above.filter(|&it| is_match[it as usize] || is_match[name as usize]).map(|above| {
                let call = if view.is_reversed() { [name, above] } else { [above, name] };
                let edge = *sums.edge_numbers.entry(call).or_insert(sums.edges.len());
                sums.edges.resize(sums.edge_numbers.len(), InclusiveTotal::default());
                sums.edges[edge].enter(node.total());
                edge
            });
        path.push((name, edge));
    }
    sums
}

impl Query {
    /// Takes a regular expression that may match anywhere in a name. Needs the feature `regex`.
    pub fn new(pattern: &str) -> Result<Self> {
        Patterns::new(&[pattern.to_owned()]).map(Self)
    }

    /// `^run$` finds `run (a.js)` too, since such a place is added only if there happens to be a namesake.
    pub(super) fn is_match(&self, name: &str) -> bool {
        let without_place = name.strip_suffix(')').and_then(|it| it.rsplit_once(" ("));
        self.0.is_match(name) || without_place.is_some_and(|it| self.0.is_match(it.0))
    }

    /// The matching frames that have weight, heaviest first.
    pub fn frames<'a>(&self, stacks: &'a Occurrences) -> Vec<Frame<'a>> {
        let view = stacks.view();
        let (first_of_name, name_of) =
            (view.first_of_each_name(), |id| view.frame_name(id as usize));
        let is_match = |(id, &first): (u32, _)| first == id && self.is_match(name_of(id));
        let is_match = Vec::from_iter((0..).zip(&first_of_name).map(is_match));
        let sums = sum(&view, &first_of_name, &is_match);

        let mut frames = HashMap::default();
        for (id, (own, total)) in (0..).zip(sums.own_and_total) {
            if is_match[id as usize] && total.weight > 0 {
                let (name, total) = (name_of(id), total.weight);
                frames.insert(id, Frame { name, own, total, ..Frame::default() });
            }
        }
        for ([caller, callee], edge) in sums.edge_numbers {
            let neighbour = |id| Neighbour { name: name_of(id), weight: sums.edges[edge].weight };
            frames.entry(caller).and_modify(|frame| frame.callees.push(neighbour(callee)));
            frames.entry(callee).and_modify(|frame| frame.callers.push(neighbour(caller)));
        }
        let mut frames = Vec::from_iter(frames.into_values());
        for list in frames.iter_mut().flat_map(|frame| [&mut frame.callers, &mut frame.callees]) {
            list.sort_unstable_by_key(|it| (Reverse(it.weight), it.name));
        }
        frames.sort_unstable_by_key(|it| (Reverse((it.total, it.own)), it.name));
        frames
    }
}

/// Writes `frames` of `stacks`. A frame's share is of the profile, and those below it are of the frame.
/// Of more than `limit` callers or callees, the rest are counted.
pub fn write_table(
    frames: &[Frame<'_>],
    stacks: &Occurrences,
    limit: usize,
    screen: Screen,
    writer: impl Write,
) -> io::Result<()> {
    let cells = |weight: u64, whole: u64| {
        vec![in_column(weight, stacks.unit()), percent(weight.into(), whole.into())]
    };
    let mut table = Table::new(&["weight", "share"], &[1]);
    for (number, frame) in frames.iter().enumerate() {
        if number > 0 {
            table.push(TableRow::default());
        }
        let heading = cells(frame.total, stacks.total());
        table.push(TableRow { cells: heading, name: frame.name.into(), ..TableRow::default() });
        let own = [Neighbour { name: "", weight: frame.own }];
        for (lead, list) in
            [("called by ", &frame.callers[..]), ("self", &own), ("calls ", &frame.callees)]
        {
            for &Neighbour { name, weight } in list.iter().take(limit) {
                let cells = cells(weight, frame.total);
                table.push(TableRow { cells, depth: 1, lead, name: name.into(), tint: None });
            }
            if list.len() > limit {
                let name =
                    format!("{}; --limit 0 lists all", counted(list.len() - limit, "more frame"));
                table.push(TableRow {
                    cells: vec!["…".into(); 2],
                    depth: 1,
                    lead,
                    name: name.into(),
                    tint: None,
                });
            }
        }
    }
    let mut out = BufWriter::new(writer);
    screen.say(&format!("total: {}", quantity(stacks.total(), stacks.unit())), None, &mut out)?;
    writeln!(out)?;
    table.write(screen, &mut out)?;
    screen.say_after_gap(idle_left_out(stacks.idle(), stacks.total(), stacks.unit()), &mut out)?;
    out.flush()
}
