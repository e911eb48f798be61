//! ninja's log, against a model of how ninja writes it.

use std::collections::{BTreeMap, BTreeSet};

use collapse_any::Sources;
use collapse_any::report::gantt::Gantt;
use proptest::prelude::*;

use crate::support::*;

const MS: u64 = 1_000_000;

#[derive(Clone)]
struct Row {
    start: u64,
    end: u64,
    modified: u64,
    edge: usize,
    output: String,
    build: usize,
}

/// Edge 0 has two outputs, 1 copies an old file with `cp -p`, and 2 makes no file.
#[derive(Default)]
struct Log {
    rows: Vec<Row>,
    now_ms: u64,
    builds: usize,
    is_v7: bool,
}

impl Log {
    /// Runs the edges in order, on two lanes.
    fn build(&mut self, edges: &[(usize, u64)]) {
        let (mut lanes, mut rows, origin) = ([2, 2], Vec::new(), 1_700_000_000_000 + self.now_ms);
        let mut seen = BTreeSet::new();
        // The edge without a file is always dirty.
        for &(edge, length) in edges.iter().chain(&[(2, 15)]).filter(|it| seen.insert(it.0)) {
            let lane = lanes.iter_mut().min().unwrap();
            let (start, end) = (*lane, *lane + length);
            *lane = end;
            let modified = match edge {
                1 => 1_500_000_000_000,
                2 => 0,
                _ => origin + if self.is_v7 { start } else { end },
            };
            for name in ["out", "twin"].into_iter().take(if edge == 0 { 2 } else { 1 }) {
                rows.push(Row {
                    start,
                    end,
                    modified,
                    edge,
                    output: format!("d{edge}/{name}"),
                    build: self.builds,
                });
            }
        }
        rows.sort_by_key(|row| row.end);
        self.now_ms += rows.last().unwrap().end + 30;
        self.rows.extend(rows);
        self.builds += 1;
    }

    fn latest(&self) -> BTreeMap<&str, &Row> {
        self.rows.iter().map(|row| (&row.output[..], row)).collect()
    }

    /// As `ninja -t recompact` and `-t restat` do: one row for each output, in no useful order.
    fn compact(&mut self, salt: usize) {
        let mut rows = Vec::from_iter(self.latest().into_values().cloned());
        rows.sort_by_key(|row| (row.edge * 7 + salt) % 11);
        self.rows = rows;
    }

    fn text(&self) -> String {
        let row = |it: &Row| {
            format!(
                "{}\t{}\t{}\t{}\t{:x}\n",
                it.start,
                it.end,
                it.modified * MS,
                it.output,
                it.edge + 10
            )
        };
        format!("# ninja log v{}\n", if self.is_v7 { 7 } else { 5 })
            + &String::from_iter(self.rows.iter().map(row))
    }
}

fn chart(log: &str) -> Gantt {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, log).unwrap();
    Gantt::read(&Sources::new([file.path()]).unwrap(), &Default::default()).unwrap()
}

fn charted(log: &str) -> BTreeSet<String> {
    chart(log).lanes().iter().flat_map(|lane| &lane.jobs).map(|job| job.name.clone()).collect()
}

#[test]
fn each_output_counts_with_its_latest_row_and_a_chart_has_one_build() {
    let build = prop::collection::vec((0..9usize, 20..900u64), 1..9);
    let steps = prop::collection::vec((build, prop::option::weighted(0.25, 0..11usize)), 1..6);
    proptest!(seeded(600), |(steps in steps, is_v7: bool)| {
        let mut log = Log { is_v7, ..Log::default() };
        for (edges, compaction) in &steps {
            // ninja compacts as it starts.
            compaction.iter().for_each(|&salt| log.compact(salt));
            log.build(edges);
        }
        let latest = log.latest();
        let firsts = latest.values().filter(|row| row.output.ends_with("out"));
        let expected = firsts.map(|row| (row.output.replace('/', ";"), (row.end - row.start) * MS));
        let profile = read(log.text()).unwrap();
        prop_assert_eq!(rows(&profile.stacks), expected.collect());
        prop_assert_eq!(profile.notes.warning_count(), 0);

        let drawn = charted(&log.text());
        prop_assert!(!drawn.is_empty());
        prop_assert!(drawn.iter().all(|name| latest[&name[..]].build + 1 == log.builds), "{}", log.text());
        // Nothing ties an edge without a true time, if it ends a build, to the edges before it.
        if log.rows.last().is_some_and(|row| [1, 2].contains(&row.edge)) {
            return Ok(());
        }
        let has_a_time = |row: &&&Row| row.build + 1 == log.builds && row.edge > 2;
        prop_assert!(latest.values().filter(has_a_time).all(|row| drawn.contains(&row.output)), "{}", log.text());
    });
}

fn log_of(rows: &[&str]) -> String {
    "# ninja log v5\n".to_owned()
        + &String::from_iter(rows.iter().map(|it| it.replace(' ', "\t") + "\n"))
}

#[test]
fn two_builds_whose_end_times_rise_are_not_drawn_as_one() {
    let log = log_of(&[
        "1 218 1798697387252072731 a.o a",
        "218 739 1798697387776072755 b.o b",
        "0 217 1798697391008072905 a.o a",
        "0 509 1798697396536073160 b.o b",
    ]);
    assert_eq!(fold(&log), "a.o 217000000\nb.o 509000000\n");
    assert_eq!(charted(&log), ["b.o".to_owned()].into());
    let mut svg = Vec::new();
    chart(&log).write_svg(&mut svg).unwrap();
    assert!(String::from_utf8(svg).unwrap().contains("1 of 2 jobs"));
}

#[test]
fn old_copies_and_compacting_leave_a_build_whole() {
    let mut rows = [
        "0 1010 1798697602892082681 gen.h 1",
        "1010 1022 1767225600004000000 d2 2",
        "1022 1335 1798697603220082696 main.o 3",
        "1335 1446 1767225600000000000 installed 4",
    ];
    assert_eq!(charted(&log_of(&rows)).len(), 4);
    rows.reverse();
    assert_eq!(charted(&log_of(&rows)), ["gen.h".to_owned(), "main.o".to_owned()].into());
    assert_eq!(read(log_of(&rows)).unwrap().stacks.total(), 1446 * MS);
}

#[test]
fn an_edge_goes_by_its_relative_path() {
    assert_eq!(
        fold(log_of(&["0 5 1 /b/gen.h c", "0 2 1 x d", "0 5 1 gen.h c"])),
        "gen.h 5000000\nx 2000000\n"
    );
}

#[test]
fn old_and_joined_logs_are_refused() {
    assert!(refusal("# ninja log v4\n0\t1\t0\ta\tcc\n").contains("version 5"));
    assert!(refusal(log_of(&["0 1 0 a c"]).repeat(2)).starts_with("line 3: a second profile"));
}
