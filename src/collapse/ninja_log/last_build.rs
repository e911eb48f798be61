//! The edges of the last build, for a chart. The log marks no boundary, so an edge that is in doubt is
//! left out: a chart that lacks one says so, but two builds drawn as one would mislead.
//!
//! A build's end times never go back, and it makes no output twice. Beyond that, only the outputs'
//! times tell when each edge's build began. Some of those mean nothing, as after `cp -p`.

use super::edges::Edge;

/// Files' times are coarser than ninja's clock.
const AGREEMENT_NS: i128 = 10_000_000;
/// ninja starts an edge this soon after the one that it waited for.
const HANDOVER_NS: i64 = 50_000_000;
/// On Windows, times count 100 ns from the year 2000.
const WINDOWS_TIMES: std::ops::Range<i64> = 10i64.pow(14)..10i64.pow(17);

/// An edge on the clock of the files.
#[derive(Clone, Copy)]
struct Placed {
    build_start: i128,
    end: i128,
}

/// From version 6 on, an output's time is that at which its command started.
fn place(edge: &Edge, version: u64) -> Option<Placed> {
    let scale = if WINDOWS_TIMES.contains(&edge.modified) { 100 } else { 1 };
    let written_ns = if version < 6 { edge.span_ns.end } else { edge.span_ns.start };
    let build_start = i128::from(edge.modified) * scale - i128::from(written_ns);
    (edge.modified > 0)
        .then(|| Placed { build_start, end: build_start + i128::from(edge.span_ns.end) })
}

/// Where the last build starts among `edges`, whose order alone does not part them, and when.
/// `has_boundary` says that an earlier build is known to end among them, or just before.
fn first_of_last(edges: &[Edge], has_boundary: bool, version: u64) -> (usize, Option<i128>) {
    let follows_another = |edge: &Edge| {
        let ended = edges.partition_point(|it| it.span_ns.end <= edge.span_ns.start);
        ended > 0 && edge.span_ns.start - edges[ended - 1].span_ns.end <= HANDOVER_NS
    };
    let (mut first, mut build) = (edges.len(), None::<Placed>);
    // Of the edges from `first` on, some did not wait for another.
    let mut has_opener = false;
    for (at, edge) in edges.iter().enumerate().rev() {
        let is_in_build = match (place(edge, version), build) {
            (_, None) if has_boundary && has_opener => break,
            (None, _) => first == at + 1,
            (Some(placed), None) => build.replace(placed).is_none(),
            // It is newer than the edges after it, so their times are those of copies.
            (Some(placed), Some(known)) if placed.build_start > known.end + AGREEMENT_NS => {
                if has_opener {
                    break;
                }
                build.replace(placed).is_some()
            }
            (Some(placed), Some(known)) => {
                let agrees = placed.end > known.build_start
                    || placed.build_start + AGREEMENT_NS >= known.build_start;
                // Each time errs to one side only: a file is written before its command ends.
                let closer = if version < 6 { i128::max } else { i128::min };
                if agrees {
                    build = Some(Placed {
                        build_start: closer(placed.build_start, known.build_start),
                        ..known
                    });
                }
                agrees
            }
        };
        if is_in_build {
            has_opener |= !edges[at..first].iter().all(follows_another);
            first = at;
        }
    }

    (first, build.map(|it| it.build_start))
}

/// `edges` are in the order of the log. Rows up to `last_replaced` are of earlier builds.
pub(super) fn last_build(
    edges: &[Edge],
    last_replaced: Option<(u64, u64)>,
    version: u64,
) -> Vec<&Edge> {
    let stretch = edges.last().map(|it| it.stretch);
    let has_boundary = last_replaced.is_some_and(|it| Some(it.1) == stretch);
    let last_replaced = last_replaced.map_or(0, |it| it.0);
    let start = edges.partition_point(|it| it.row < last_replaced || Some(it.stretch) < stretch);
    let (first, build_start) = first_of_last(&edges[start..], has_boundary, version);
    let (before, last) = edges.split_at(start + first);
    // Compacting puts a build's rows in any order.
    let is_scattered = |edge: &&Edge| {
        let starts = place(edge, version).zip(build_start);
        last_replaced == 0
            && starts.is_some_and(|(it, start)| (it.build_start - start).abs() <= AGREEMENT_NS)
    };
    before.iter().filter(is_scattered).chain(last).collect()
}
