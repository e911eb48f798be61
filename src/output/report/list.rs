//! The source of functions, with the weight of each line.
//!
//! ```
//! # #[cfg(feature = "regex")] {
//! use collapse_any::collapse::{Detail, guess};
//! use collapse_any::report::{SourceDirectory, list};
//! use collapse_any::{Format, Input, Request};
//!
//! let mut request = Request::default();
//! request.detail = Detail::Lines;
//! let profile = guess::Folder::from(request).read(Input::new(&b"main (/build/src/main.rs:6) 3\n"[..])?)?;
//! let functions = list::Query::new("main")?.functions(&profile.stacks, &SourceDirectory::new("src")?);
//! let line = functions[0].lines.iter().find(|line| line.own > 0).unwrap();
//! assert_eq!((line.number, line.own, line.text.is_some()), (6, 3, true));
//! # }
//! # Ok::<(), collapse_any::Error>(())
//! ```

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufWriter, Write};

use super::inclusive_total::sums_by;
use super::quantity::{idle_left_out, in_column, percent, quantity};
use super::source_files::{SourceDirectory, SourceFiles};
use super::table::{Screen, Tint};
use super::{callers, cells};
use crate::diagnostics::Result;
use crate::diagnostics::quote::without_controls;
use crate::model::Occurrences;

/// The part of a function that lies in one file. Code that was inlined into it may be from others.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Function<'a> {
    /// Its name.
    pub name: &'a str,
    /// As the profile has it.
    pub file: Option<&'a str>,
    /// The file that the text is from, by its path in the source directory.
    pub source: Option<String>,
    /// Why its lines have no text.
    pub missing: Option<String>,
    /// The weight of the stacks whose leaf it is. Some may be on no line.
    pub own: u64,
    /// The weight of the stacks that hold it.
    pub total: u64,
    /// In order: those that have weight, and the text around them.
    pub lines: Vec<Line>,
}

/// A line of a function. A stack counts once in each figure.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line {
    /// Counted from 1.
    pub number: u32,
    /// The weight of the stacks that end on it.
    pub own: u64,
    /// With that of the calls that it makes.
    pub total: u64,
    /// Cut after 400 columns.
    pub text: Option<String>,
}

/// The functions to list.
#[derive(Clone, Debug)]
pub struct Query(callers::Query);

impl Function<'_> {
    fn add_text(&mut self, files: &SourceFiles<'_>) {
        let wanted = BTreeSet::from_iter(self.lines.iter().map(|line| line.number));
        let excerpt = match self.file.filter(|_| !wanted.is_empty()) {
            Some(file) => files.excerpt(file, &wanted),
            None => Err("the profile has no line for it".into()),
        };
        match excerpt {
            Ok(excerpt) => {
                let mut weighed = std::mem::take(&mut self.lines).into_iter().peekable();
                for (number, text) in excerpt.lines {
                    let line = weighed.next_if(|it| it.number == number).unwrap_or_default();
                    self.lines.push(Line { number, text: Some(text), ..line });
                }
                self.source = Some(excerpt.path);
            }
            Err(why) => self.missing = Some(why),
        }
    }
}

impl Query {
    /// As [`callers::Query::new`].
    pub fn new(pattern: &str) -> Result<Self> {
        callers::Query::new(pattern).map(Self)
    }

    /// The matching functions that have weight, heaviest first. The stacks must have been read
    /// [with their lines](crate::collapse::Detail::Lines).
    pub fn functions<'a>(
        &self,
        stacks: &'a Occurrences,
        directory: &SourceDirectory,
    ) -> Vec<Function<'a>> {
        let view = stacks.view();
        let frames = Vec::from_iter((0..view.frames().len()).map(|at| view.frame_or_inferred(at)));
        let matching =
            Vec::from_iter(frames.iter().map(|it| self.0.is_match(it.name).then_some(it)));
        let mut functions = BTreeMap::new();
        for (key @ (name, file), own, total) in
            sums_by(&view, |at| matching[at].map(|it| (it.name, it.file)))
        {
            functions.insert(key, Function { name, file, own, total, ..Function::default() });
        }
        let line_of = |at: usize| matching[at].and_then(|it| Some(((it.name, it.file), it.line?)));
        for ((key, number), own, total) in sums_by(&view, line_of) {
            functions.entry(key).or_default().lines.push(Line { number, own, total, text: None });
        }
        let mut functions = Vec::from_iter(functions.into_values());
        if !functions.is_empty() {
            let files =
                SourceFiles::new(directory, frames.iter().filter_map(|it| it.file).collect());
            for function in &mut functions {
                function.lines.sort_unstable_by_key(|line| line.number);
                function.add_text(&files);
            }
        }
        functions.sort_by_key(|it| Reverse((it.total, it.own)));
        functions
    }
}

fn write_lines(
    lines: &[Line],
    stacks: &Occurrences,
    screen: Screen,
    out: &mut dyn Write,
) -> io::Result<()> {
    let amount = |weight| if weight > 0 { in_column(weight, stacks.unit()) } else { ".".into() };
    let mut rows = vec![(["self", "total", "line"].map(String::from), "", None)];
    for (at, line) in lines.iter().enumerate() {
        if line.text.is_some() && at > 0 && lines[at - 1].number + 1 < line.number {
            rows.push((["", "", "…"].map(String::from), "", Some(Tint::Faint)));
        }
        let cells = [amount(line.own), amount(line.total), line.number.to_string()];
        rows.push((
            cells,
            line.text.as_deref().unwrap_or_default(),
            (line.total == 0).then_some(Tint::Faint),
        ));
    }
    let [a, b, c] =
        [0, 1, 2].map(|at| rows.iter().map(|row| row.0[at].chars().count()).max().unwrap_or(0));
    for ([own, total, number], text, tint) in rows {
        let text = without_controls(text).replace('\t', "    ").replace('\r', " ");
        let row = format!("{own:>a$}  {total:>b$}  {number:>c$}  {text}");
        let row = cells::fit(row.trim_end(), screen.columns.unwrap_or(usize::MAX));
        writeln!(out, "{}", screen.paint(&row, tint))?;
    }
    Ok(())
}

/// Writes `functions` of `stacks`.
pub fn write_listing(
    functions: &[Function<'_>],
    stacks: &Occurrences,
    screen: Screen,
    writer: impl Write,
) -> io::Result<()> {
    let (mut out, amount) = (BufWriter::new(writer), |weight| quantity(weight, stacks.unit()));
    screen.say(&format!("total: {}", amount(stacks.total())), None, &mut out)?;
    for Function { name, file, source, missing, own, total, lines } in functions {
        let share = percent((*total).into(), stacks.total().into());
        let place = source.as_deref().or(*file).map(|it| format!(" in {it}")).unwrap_or_default();
        let heading =
            format!("{name}{place}: self {}, total {} ({share})", amount(*own), amount(*total));
        screen.say_after_gap(Some(heading), &mut out)?;
        missing
            .iter()
            .try_for_each(|why| screen.say(&format!("no source: {why}"), None, &mut out))?;
        if !lines.is_empty() {
            write_lines(lines, stacks, screen, &mut out)?;
        }
    }
    screen.say_after_gap(idle_left_out(stacks.idle(), stacks.total(), stacks.unit()), &mut out)?;
    out.flush()
}
