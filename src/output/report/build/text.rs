//! A report as sentences and tables, for a terminal or for a pull request.

use std::io::{self, BufWriter, Write};

use super::Report;
use super::changes::{Change, Changes};
use super::parts::{Entry, Part};
use super::schedule::Schedule;
use crate::names::path::file_name;
use crate::output::report::quantity::{GONE, NEW, counted, grouped, percent};
use crate::output::report::table::{Screen, Table, TableRow, Tint};
use crate::output::report::time_axis::time;

/// Only the first few headers have their chains shown.
const HEADERS_WITH_CHAINS: usize = 5;

pub(super) struct Section<'a> {
    pub heading: String,
    pub table: Table<'a>,
    /// How many rows were left out.
    pub more: usize,
}

fn share(part: u64, whole: u64) -> String {
    percent(part.into(), whole.into())
}

/// The change as an amount, and as a share.
fn change(before: u64, after: u64) -> [String; 2] {
    let (size, sign) = (after.abs_diff(before), if after < before { "-" } else { "+" });
    let relative = match (before, after) {
        (0, 1..) => NEW.into(),
        (1.., 0) => GONE.into(),
        _ => format!("{sign}{}", share(size, before)),
    };
    [format!("{sign}{}", time(size)), relative]
}

fn of_schedule(schedule: &Schedule) -> Vec<String> {
    let Schedule { wall_ns, jobs, earlier_jobs, running_ns, .. } = schedule;
    let mut overlap = format!(
        "Wall time: {}, with {:.1} of {} running at once on average, and {} at most.",
        time(*wall_ns),
        schedule.parallelism(),
        counted(*jobs, "job"),
        running_ns.len() - 1,
    );
    for (&ns, words) in
        running_ns.iter().zip(["No job ran", "One job ran alone"]).filter(|it| *it.0 > 0)
    {
        overlap += &format!(" {words} for {} ({}).", time(ns), share(ns, *wall_ns));
    }
    let earlier = format!(
        "That is the last build. The other figures also have {} from earlier ones.",
        counted(*earlier_jobs, "job")
    );
    [overlap].into_iter().chain((*earlier_jobs > 0).then_some(earlier)).collect()
}

fn entries_table(part: Part, entries: &[Entry], whole: u64) -> Table<'_> {
    let has_counts = entries.iter().any(|it| it.count > 0);
    let headings = &["time", "share", "count", "average"][..if has_counts { 4 } else { 2 }];
    let mut table =
        Table::new(headings, if has_counts { &[3, 2] } else { &[] }).of(part.words()[2]);
    let cells = |ns, count: u64| {
        [time(ns), share(ns, whole), grouped(count), time(ns / count.max(1))][..headings.len()]
            .to_vec()
    };
    for (at, entry) in entries.iter().enumerate() {
        table.push(TableRow {
            cells: cells(entry.weight_ns, entry.count),
            name: (&entry.name).into(),
            ..TableRow::default()
        });
        for chain in entry.chains.iter().filter(|_| at < HEADERS_WITH_CHAINS) {
            let name =
                Vec::from_iter(chain.through.iter().map(|it| file_name(it))).join(" → ").into();
            let lead = if chain.through.is_empty() { "from a source file" } else { "through " };
            table.push(TableRow {
                cells: cells(chain.weight_ns, chain.count),
                depth: 1,
                lead,
                name,
                tint: Some(Tint::Faint),
            });
        }
    }
    table
}

fn changes_table(part: Part, changes: &[Change]) -> Table<'_> {
    let mut table =
        Table::new(&["before", "after", "change", "percent"], &[0, 1]).of(part.words()[2]);
    for &Change { ref name, before_ns, after_ns } in changes {
        let cells = [[before_ns, after_ns].map(time), change(before_ns, after_ns)].concat();
        let tint = Some(if after_ns > before_ns { Tint::Red } else { Tint::Green });
        table.push(TableRow { cells, name: name.into(), tint, ..TableRow::default() });
    }
    table
}

impl Report {
    pub(super) fn sentences(&self, changes: Option<&Changes>) -> Vec<String> {
        let mut sentences = vec![format!("Summed time: {}.", time(self.total_ns))];
        sentences.extend(self.schedule.iter().flat_map(of_schedule));
        let pairs = changes
            .into_iter()
            .flat_map(|it| [("summed", Some(it.total_ns)), ("wall", it.wall_ns)]);
        for (kind, [before, after]) in pairs.filter_map(|(kind, pair)| Some((kind, pair?))) {
            let [amount, relative] = change(before, after);
            sentences.push(format!(
                "Since the base, {kind} time went from {} to {}: {amount} ({relative}).",
                time(before),
                time(after)
            ));
        }
        if self.stale_traces > 0 {
            sentences.push(format!(
                "Left out: {}, for no output in the log.",
                counted(self.stale_traces, "stale trace")
            ));
        }
        sentences
    }

    /// With `changes`, they are of those. The critical path is never cut.
    pub(super) fn sections<'a>(
        &'a self,
        changes: Option<&'a Changes>,
        limit: usize,
    ) -> Vec<Section<'a>> {
        let of_changes = |(part, list): &'a (Part, Vec<Change>)| Section {
            heading: format!("{}: changes", part.words()[1]),
            table: changes_table(*part, &list[..list.len().min(limit)]),
            more: list.len().saturating_sub(limit),
        };
        let of_entries = |part: Part| {
            let entries = Some(self.entries(part)).filter(|it| !it.is_empty())?;
            let shown =
                if part == Part::CriticalPath { entries.len() } else { entries.len().min(limit) };
            let wall = self
                .schedule
                .as_ref()
                .filter(|_| matches!(part, Part::Bottlenecks | Part::CriticalPath));
            let table =
                entries_table(part, &entries[..shown], wall.map_or(self.total_ns, |it| it.wall_ns));
            Some(Section { heading: part.words()[1].into(), table, more: entries.len() - shown })
        };
        match changes {
            Some(changes) => {
                changes.parts.iter().filter(|it| !it.1.is_empty()).map(of_changes).collect()
            }
            None => Part::ALL.into_iter().filter_map(of_entries).collect(),
        }
    }

    /// Writes the first `limit` rows of each list; or, given `changes`, of those.
    pub fn write_text(
        &self,
        changes: Option<&Changes>,
        limit: usize,
        screen: Screen,
        writer: impl Write,
    ) -> io::Result<()> {
        let mut out = BufWriter::new(writer);
        self.sentences(changes).iter().try_for_each(|it| screen.say(it, None, &mut out))?;
        for Section { heading, table, more } in self.sections(changes, limit) {
            screen.say_after_gap(Some(heading), &mut out)?;
            table.write(screen, &mut out)?;
            if more > 0 {
                screen.say(
                    &format!("and {} more", grouped(more as u64)),
                    Some(Tint::Faint),
                    &mut out,
                )?;
            }
        }
        out.flush()
    }

    /// As [`write_text`](Self::write_text), in GitHub's Markdown. Names stay text.
    pub fn write_markdown(
        &self,
        changes: Option<&Changes>,
        limit: usize,
        writer: impl Write,
    ) -> io::Result<()> {
        let mut out = BufWriter::new(writer);
        writeln!(out, "{}", self.sentences(changes).join("\n"))?;
        for Section { heading, table, more } in self.sections(changes, limit) {
            writeln!(out, "\n### {heading}\n")?;
            table.write_markdown(&mut out)?;
            if more > 0 {
                writeln!(out, "\nAnd {} more.", grouped(more as u64))?;
            }
        }
        out.flush()
    }
}
