//! Columns of numbers and then a name, as text for a terminal or as Markdown.

use std::borrow::Cow;
use std::io::{self, Write};

use super::abridge::abridge;
use super::cells;
use crate::diagnostics::quote::Escaped;

/// Optional columns give way to keep this much for names.
const WANTED_ROOM: usize = 28;
const LEAST_ROOM: usize = 8;
/// Without a limit, the indentation of a deep tree would be quadratic in size.
const MOST_LEVELS: usize = 100;
const MARKDOWN_ROOM: usize = 160;

/// Where a table is shown. The default suits a file: any width, and no colour.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Screen {
    /// Lines are made to fit in this many.
    pub columns: Option<usize>,
    /// Use ANSI colours.
    pub colour: bool,
}

/// ANSI's number for each.
#[derive(Clone, Copy)]
pub(super) enum Tint {
    Faint = 2,
    Red = 31,
    Green = 32,
}

impl Screen {
    pub(super) fn paint<'t>(self, text: &'t str, tint: Option<Tint>) -> Cow<'t, str> {
        match tint.filter(|_| self.colour) {
            Some(tint) => format!("\x1b[{}m{text}\x1b[0m", tint as u8).into(),
            None => text.into(),
        }
    }

    /// As `say`, after an empty line, if there is anything to say.
    pub(super) fn say_after_gap(self, text: Option<String>, out: &mut dyn Write) -> io::Result<()> {
        text.map_or(Ok(()), |text| writeln!(out).and_then(|()| self.say(&text, None, out)))
    }

    /// Writes a sentence, broken at spaces where it would not fit.
    pub(super) fn say(self, text: &str, tint: Option<Tint>, out: &mut dyn Write) -> io::Result<()> {
        let (text, room) = (escaped(text), self.columns.unwrap_or(usize::MAX));
        cells::wrap(&text, room).try_for_each(|line| writeln!(out, "{}", self.paint(line, tint)))
    }
}

/// One without cells is an empty line.
#[derive(Default)]
pub(super) struct TableRow<'a> {
    pub cells: Vec<String>,
    pub depth: usize,
    /// Our own words, before the name.
    pub lead: &'static str,
    pub name: Cow<'a, str>,
    pub tint: Option<Tint>,
}

pub(super) struct Table<'a> {
    /// The first is the heading.
    rows: Vec<TableRow<'a>>,
    /// The columns that a narrow screen does without, in the order in which they go.
    optional: &'static [usize],
}

fn escaped(text: &str) -> Cow<'_, str> {
    if text.contains(char::is_control) { Escaped(text).to_string().into() } else { text.into() }
}

/// A code span, in which nothing is markup, a link or a mention.
fn code_span(name: &str) -> String {
    let fence = "`".repeat(name.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    let pad = if fence.len() > 1 || name.trim() != name { " " } else { "" };
    format!("{fence}{pad}{}{pad}{fence}", name.replace('|', "\\|"))
}

/// A word from the input, such as a unit's name, for a sentence in Markdown.
pub(super) fn markdown_word(word: &str) -> String {
    let is_plain = word.chars().all(char::is_alphanumeric);
    if is_plain { word.into() } else { code_span(&escaped(word)) }
}

impl<'a> Table<'a> {
    pub fn new(headings: &[&str], optional: &'static [usize]) -> Self {
        let cells = headings.iter().map(|&heading| heading.into()).collect();
        Self { rows: vec![TableRow { cells, lead: "frame", ..TableRow::default() }], optional }
    }

    /// Gives the last column another heading than `frame`.
    pub fn of(mut self, heading: &'static str) -> Self {
        self.rows[0].lead = heading;
        self
    }

    /// The heading comes first.
    #[cfg(feature = "html")]
    pub fn rows(&self) -> &[TableRow<'a>] {
        &self.rows
    }

    pub fn push(&mut self, row: TableRow<'a>) {
        self.rows.push(row);
    }

    /// The width of each column, which is 0 if it is left out, and the room for names.
    fn layout(&self, screen: Screen) -> (Vec<usize>, usize) {
        let width = |at| {
            let cells = self.rows.iter().filter_map(|row| row.cells.get(at));
            cells.map(|cell: &String| cells::width(&escaped(cell))).max().unwrap_or(0)
        };
        let mut widths = Vec::from_iter((0..self.rows[0].cells.len()).map(width));
        let room = |widths: &[usize]| {
            let used = widths.iter().filter(|&&width| width > 0).map(|width| width + 2).sum();
            screen.columns.map_or(usize::MAX, |all| all.saturating_sub(used))
        };
        let longest = |row: &TableRow<'_>| 2 * row.depth + row.lead.len() + cells::width(&row.name);
        let wanted = self.rows.iter().map(longest).max().unwrap_or(0).min(WANTED_ROOM);
        for &column in self.optional {
            if room(&widths) < wanted {
                widths[column] = 0;
            }
        }
        let room = room(&widths).max(LEAST_ROOM);
        (widths, room)
    }

    pub fn write(&self, screen: Screen, out: &mut dyn Write) -> io::Result<()> {
        let (widths, room) = self.layout(screen);
        // Past these levels the depth is given as a number.
        let levels = (room / 5).min(MOST_LEVELS);
        let lead = |row: &TableRow<'_>| match row.depth {
            depth if depth <= levels => "  ".repeat(depth) + row.lead,
            depth => format!("{:>1$} {2}", format!("[{depth}]"), 2 * levels + 1, row.lead),
        };
        let names = Vec::from_iter(self.rows.iter().map(|row| escaped(&row.name)));
        let rooms = self.rows.iter().map(|row| room.saturating_sub(cells::width(&lead(row))));
        let names = Vec::from_iter(names.iter().map(AsRef::as_ref).zip(rooms));
        for (row, name) in self.rows.iter().zip(abridge(&names)) {
            for (cell, &width) in row.cells.iter().zip(&widths).filter(|it| *it.1 > 0) {
                let cell = escaped(cell);
                let padding = width - cells::width(&cell);
                write!(out, "{}{}  ", " ".repeat(padding), screen.paint(&cell, row.tint))?;
            }
            writeln!(out, "{}{name}", cells::fit(&lead(row), room))?;
        }
        Ok(())
    }

    /// The cells must be our own text.
    pub fn write_markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        let names = Vec::from_iter(self.rows.iter().map(|row| escaped(&row.name)));
        let names = Vec::from_iter(names.iter().map(|name| (name.as_ref(), MARKDOWN_ROOM)));
        for (number, (row, name)) in self.rows.iter().zip(abridge(&names)).enumerate() {
            let name = if name.is_empty() { String::new() } else { code_span(&name) };
            writeln!(out, "| {} | {}{name} |", row.cells.join(" | "), row.lead)?;
            if number == 0 {
                writeln!(out, "|{}---|", "--:|".repeat(row.cells.len()))?;
            }
        }
        Ok(())
    }
}
