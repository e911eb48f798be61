//! A comparison as a table, for a terminal or for a pull request.

use std::io::{self, BufWriter, Write};

use super::change::Change;
use super::comparison::{Comparison, Frame};
use crate::diagnostics::Unit;
use crate::output::report::quantity::{GONE, NEW, counted, in_column, quantity};
use crate::output::report::table::{Screen, Table, TableRow, Tint, markdown_word};
use crate::output::report::top::Order;

impl Change {
    fn sign(&self) -> &'static str {
        match self.after.cmp(&self.before) {
            std::cmp::Ordering::Less => "-",
            std::cmp::Ordering::Equal => "",
            std::cmp::Ordering::Greater => "+",
        }
    }

    fn percent_text(&self) -> Option<String> {
        self.percent().map(|percent| format!("{}{:.1}%", self.sign(), percent.abs()))
    }

    fn p_text(&self) -> Option<String> {
        let verdict = if self.is_noise() { "noise, " } else { "" };
        self.adjusted_p
            .or(self.p)
            .map(|p| if p < 0.001 { "p<0.001".into() } else { format!("{verdict}p={p:.3}") })
    }

    /// In percent of the earlier weight, if there was any.
    fn interval_text(&self, unit: &Unit) -> Option<String> {
        let end = |shift: i128| match self.before {
            0 => format!(
                "{}{}",
                if shift < 0 { "-" } else { "+" },
                in_column(shift.unsigned_abs() as u64, unit)
            ),
            before => format!("{:+.1}%", 100.0 * shift as f64 / before as f64),
        };
        self.interval.map(|ends| ends.map(end).join(" to "))
    }

    fn tint(&self) -> Option<Tint> {
        match self.sign() {
            _ if self.is_noise() => Some(Tint::Faint),
            "+" => Some(Tint::Red),
            "-" => Some(Tint::Green),
            _ => None,
        }
    }
}

impl Comparison {
    fn changed(&self) -> impl Iterator<Item = &Frame> {
        self.frames.iter().filter(|it| {
            let [change, _] = it.changes(self.order);
            change.size() > 0 || (self.runs.is_none() && (it.is_new || it.is_gone))
        })
    }

    fn column_name(&self) -> &'static str {
        if self.order == Order::Total { "total" } else { "self" }
    }

    fn heading(&self, unit: &Unit) -> String {
        let total = &self.total;
        let [before, after, size] =
            [total.before, total.after, total.size()].map(|it| quantity(it, unit));
        let mut text = format!("total: {before} → {after}, {}{size}", total.sign());
        text.extend(total.percent_text().map(|percent| format!(" ({percent})")));
        if let Some((p, [before, after])) = total.p_text().zip(self.runs) {
            let interval = total.interval_text(unit).unwrap_or_default();
            text +=
                &format!("; {p}; medians of {before} and {after} runs; 95% interval {interval}");
        }
        if self.idle.before > 0 || self.idle.after > 0 {
            let [before, after] = [self.idle.before, self.idle.after].map(|it| quantity(it, unit));
            text += &format!("; idle, left out: {before} → {after}");
        }
        text
    }

    /// `None` if no frame changed.
    fn table(&self, limit: usize) -> Option<Table<'_>> {
        self.changed().next()?;
        let before = format!("{} before", self.column_name());
        let test = if self.runs.is_some() { &["95% interval", "test"][..] } else { &[] };
        let mut table = Table::new(
            &[&[&before, "after", "change", "percent"], test].concat(),
            if test.is_empty() { &[0, 1] } else { &[0, 1, 2] },
        );
        for frame in self.changed().take(limit) {
            let [change, _] = frame.changes(self.order);
            let [before, after, size] =
                [change.before, change.after, change.size()].map(|it| in_column(it, &self.unit));
            let percent = match frame {
                Frame { is_new: true, .. } => NEW.into(),
                Frame { is_gone: true, .. } => GONE.into(),
                _ => change.percent_text().unwrap_or_else(|| "from 0".into()),
            };
            let mut cells = vec![before, after, format!("{}{size}", change.sign()), percent];
            cells.extend(change.interval_text(&self.unit).into_iter().chain(change.p_text()));
            table.push(TableRow {
                cells,
                name: (&frame.name).into(),
                tint: change.tint(),
                ..TableRow::default()
            });
        }
        Some(table)
    }

    fn footer(&self, limit: usize) -> Option<String> {
        match self.changed().count() {
            0 => Some(format!("No frame's {} changed.", self.column_name())),
            all if all <= limit => None,
            all => Some(format!(
                "{} changed; --limit 0 lists all.",
                counted(all - limit, "more frame")
            )),
        }
    }

    /// Writes the totals, and a table of the first `limit` frames that changed.
    pub fn write_table(&self, limit: usize, screen: Screen, writer: impl Write) -> io::Result<()> {
        let mut out = BufWriter::new(writer);
        screen.say(&self.heading(&self.unit), self.total.tint(), &mut out)?;
        if let Some(table) = self.table(limit) {
            writeln!(out)?;
            table.write(screen, &mut out)?;
        }
        if let Some(footer) = self.footer(limit) {
            writeln!(out)?;
            screen.say(&footer, None, &mut out)?;
        }
        out.flush()
    }

    /// As [`write_table`](Self::write_table), in GitHub's Markdown. Names stay text.
    pub fn write_markdown(&self, limit: usize, writer: impl Write) -> io::Result<()> {
        let mut out = BufWriter::new(writer);
        let unit = match self.unit.base().0 {
            Unit::Count(name) => &self.unit.with_base(&Unit::Count(markdown_word(name))),
            _ => &self.unit,
        };
        writeln!(out, "**{}**", self.heading(unit))?;
        if let Some(table) = self.table(limit) {
            writeln!(out)?;
            table.write_markdown(&mut out)?;
        }
        if let Some(footer) = self.footer(limit) {
            writeln!(out, "\n{footer}")?;
        }
        out.flush()
    }
}
