//! When, and on which thread, each stack got its weight.
//!
//! Slices of time grow longer, and threads come to share lanes, as the input grows. So the size
//! follows the distinct stacks and not the samples, and the result does not depend on their order.

use super::interner::Interner;
use crate::diagnostics::Result;

pub(crate) const MOST_SLICES: u64 = 256;
/// Doubling it gives whole milliseconds.
const SHORTEST_SLICE_NS: u64 = 15_625;
/// The name of the main metric's series, since inputs that are summed may each call it otherwise.
pub(crate) const MAIN_SERIES: &str = "";

/// What the threads of one lane have in common.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Sharing {
    #[default]
    NameAndId,
    Name,
    NameButForDigits,
    Nothing,
}

impl Sharing {
    /// The next, if this one gives too many lanes.
    fn after(self, lanes: usize) -> Option<Self> {
        match self {
            Self::NameAndId => (lanes > 32).then_some(Self::Name),
            Self::Name => (lanes > 64).then_some(Self::NameButForDigits),
            Self::NameButForDigits => (lanes > 1024).then_some(Self::Nothing),
            Self::Nothing => None,
        }
    }

    fn lane_of(self, thread: &str) -> String {
        let name = thread.rsplit_once('\n').map_or(thread, |it| it.0);
        match self {
            Self::NameAndId => thread.into(),
            Self::Name => format!("{name}\n"),
            Self::NameButForDigits => {
                let mut characters =
                    Vec::from_iter(name.chars().map(|c| if c.is_ascii_digit() { '#' } else { c }));
                characters.dedup_by(|a, b| (*a, *b) == ('#', '#'));
                characters.into_iter().chain(['\n']).collect()
            }
            Self::Nothing => "\n".into(),
        }
    }
}

/// A thread of one timeline. The first stands for any that is not known.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ThreadId(u32);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    /// The index of a node.
    pub stack: u32,
    /// The first thread of its lane.
    pub thread: u32,
    pub slice: u32,
    pub weight: u64,
}

/// The cells of one metric.
#[derive(Clone, Debug, Default)]
pub(crate) struct Series {
    pub metric: String,
    /// Without any, all weight is in the first slice.
    pub has_times: bool,
    /// Several may be for one place, until they are summed.
    pub cells: Vec<Cell>,
    /// How many there were after that was last done.
    summed: usize,
}

/// Sorts cells by stack, thread and slice, and leaves one for each.
pub(crate) fn sum_cells(cells: &mut Vec<Cell>) {
    let place = |cell: &Cell| (cell.stack, cell.thread, cell.slice);
    cells.sort_unstable_by_key(place);
    cells.dedup_by(|next, kept| {
        let is_same = place(next) == place(kept);
        kept.weight = kept.weight.saturating_add(if is_same { next.weight } else { 0 });
        is_same
    });
}

#[derive(Clone, Debug)]
pub(crate) struct Timeline {
    slice_ns: u64,
    pub series: Vec<Series>,
    /// Each is a name, a line break and an id.
    threads: Interner,
    sharing: Sharing,
    lanes: Interner,
    /// By lane.
    first_threads: Vec<u32>,
    /// By thread.
    lane_numbers: Vec<u32>,
    scratch: Vec<u8>,
}

impl Timeline {
    pub fn new() -> Result<Box<Self>> {
        let (series, threads, sharing, lanes, first_threads, lane_numbers, scratch) =
            Default::default();
        let slice_ns = SHORTEST_SLICE_NS;
        let mut timeline = Self {
            slice_ns,
            series,
            threads,
            sharing,
            lanes,
            first_threads,
            lane_numbers,
            scratch,
        };
        timeline.thread(b"", b"").map(|_| timeline.into())
    }

    pub fn slice_ns(&self) -> u64 {
        self.slice_ns
    }

    pub fn thread(&mut self, name: &[u8], id: &[u8]) -> Result<ThreadId> {
        self.scratch.clear();
        self.scratch.extend(name.iter().chain(b"\n").chain(id));
        let thread = self.threads.intern(&self.scratch)?;
        self.give_lanes().map(|()| ThreadId(thread))
    }

    /// To the threads that have none.
    fn give_lanes(&mut self) -> Result<()> {
        while let Some(thread) = self.threads.ids().nth(self.lane_numbers.len()) {
            let lane = self.sharing.lane_of(&String::from_utf8_lossy(self.threads.get(thread)));
            let lane = self.lanes.intern(lane.as_bytes())?;
            self.lane_numbers.push(lane);
            self.first_threads.resize(self.lanes.len(), thread);
            if let Some(sharing) = self.sharing.after(self.lanes.len() - 1) {
                (self.lanes, self.first_threads, self.lane_numbers) = Default::default();
                self.sharing = sharing;
            }
        }
        Ok(())
    }

    /// The name and the id of each thread's lane. Either may be empty.
    #[cfg(feature = "html")]
    pub fn lanes(&self) -> impl Iterator<Item = (&str, &str)> {
        self.lane_numbers
            .iter()
            .map(|&lane| self.lanes.text(lane).rsplit_once('\n').unwrap_or_default())
    }

    /// Makes the slices long enough to reach an instant.
    pub fn reach(&mut self, ns: u64) {
        while ns / self.slice_ns >= MOST_SLICES {
            self.double_slices();
        }
    }

    fn double_slices(&mut self) {
        self.slice_ns *= 2;
        self.series.iter_mut().flat_map(|it| &mut it.cells).for_each(|cell| cell.slice /= 2);
    }

    /// The place of a metric's series.
    pub fn series_of(&mut self, metric: &str, has_times: bool) -> usize {
        let at = self.series.iter().position(|it| it.metric == metric).unwrap_or_else(|| {
            self.series.push(Series { metric: metric.into(), ..Series::default() });
            self.series.len() - 1
        });
        self.series[at].has_times |= has_times;
        at
    }

    /// The timeline must [reach](Self::reach) the instant.
    pub fn add(
        &mut self,
        series: usize,
        stack: usize,
        ThreadId(thread): ThreadId,
        ns: u64,
        weight: u64,
    ) {
        let first_of_lane =
            |thread: u32| self.first_threads[self.lane_numbers[thread as usize] as usize];
        let Series { cells, summed, .. } = &mut self.series[series];
        if cells.len() >= 2 * *summed + (1 << 14) {
            cells.iter_mut().for_each(|cell| cell.thread = first_of_lane(cell.thread));
            sum_cells(cells);
            *summed = cells.len();
        }
        let slice = (ns / self.slice_ns) as u32;
        cells.extend((weight > 0).then_some(Cell { stack: stack as u32, thread, slice, weight }));
    }

    /// Adds the cells of `other` whose stacks have a place here.
    pub fn add_all(&mut self, other: &Self, place: impl Fn(usize) -> Option<usize>) -> Result<()> {
        while self.slice_ns < other.slice_ns {
            self.double_slices();
        }
        let threads = other.threads.ids().map(|it| self.threads.intern(other.threads.get(it)));
        let threads = threads.collect::<Result<Vec<_>>>()?;
        self.give_lanes()?;
        for theirs in &other.series {
            let series = self.series_of(&theirs.metric, theirs.has_times);
            for &Cell { stack, thread, slice, weight } in &theirs.cells {
                if let Some(stack) = place(stack as usize) {
                    let (thread, ns) =
                        (ThreadId(threads[thread as usize]), u64::from(slice) * other.slice_ns);
                    self.add(series, stack, thread, ns, weight);
                }
            }
        }
        Ok(())
    }
}
