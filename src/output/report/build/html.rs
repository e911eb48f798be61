//! A report as the first view of a page, whose other views show the build's stacks.

use std::fmt::Write as _;
use std::io::Write;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::Report;
use super::changes::Changes;
use super::schedule::Clock;
use super::text::Section;
use crate::diagnostics::Result;
use crate::names::path::file_name;
use crate::output::report::quantity::grouped;
use crate::output::report::svg::Text;
use crate::output::report::table::TableRow;
use crate::output::report::{gantt, page};
use crate::transform::{self, Transform};

/// Enough of a name to find its frames. Those of a job or a path may be spelled otherwise.
fn query(name: &str) -> String {
    let telling = match name.split_once("<$>") {
        Some((start, _)) => &name[..=start.len()],
        None if name.contains(['<', '(']) => name,
        None => file_name(name).split(' ').next().unwrap_or(name),
    };
    let bytes = telling[..telling.floor_char_boundary(300)].bytes();
    bytes
        .map(|byte| {
            if byte.is_ascii_alphanumeric() {
                char::from(byte).into()
            } else {
                format!("%{byte:02X}")
            }
        })
        .collect()
}

fn write_section(
    Section { heading, table, more }: &Section<'_>,
    hide: &dyn Fn(&str) -> String,
    html: &mut String,
) -> std::fmt::Result {
    write!(html, "<h2>{heading}</h2><table>")?;
    for (at, TableRow { cells, depth, lead, name, .. }) in table.rows().iter().enumerate() {
        let (tag, name) = (if at == 0 { "th" } else { "td" }, hide(name));
        write!(html, "<tr{}>", if *depth > 0 { r#" class="quiet""# } else { "" })?;
        cells.iter().try_for_each(|cell| write!(html, "<{tag}>{}</{tag}>", Text(cell)))?;
        match at > 0 && *depth == 0 {
            true => write!(
                html,
                r##"<td><a class="name" href="#view=down&amp;search={}">{}</a></td>"##,
                query(&name),
                Text(&name)
            )?,
            false => write!(html, "<{tag}>{lead}{}</{tag}>", Text(&name))?,
        }
        html.push_str("</tr>");
    }
    html.push_str("</table>");
    if *more > 0 {
        write!(html, r#"<p class="quiet">And {} more.</p>"#, grouped(*more as u64))
    } else {
        Ok(())
    }
}

impl Report {
    /// `hide` takes home directories out of a text.
    fn html(
        &self,
        changes: Option<&Changes>,
        limit: usize,
        hide: &dyn Fn(&str) -> String,
    ) -> Result<String> {
        let mut html = String::from_iter(
            self.sentences(changes).iter().map(|it| format!("<p>{}</p>", Text(it))),
        );
        html += r#"<p class="quiet">A name leads to its frames in the flame graph.</p>"#;
        let lanes_of =
            |it: &Clock| gantt::lanes_of(it.jobs.clone(), &it.name, &Transform::default());
        let (mut lanes, mut chart) =
            (Vec::from_iter(self.clocks.iter().flat_map(lanes_of)), Vec::new());
        for lane in &mut lanes {
            lane.input = hide(&lane.input);
            lane.jobs.iter_mut().for_each(|job| job.name = hide(&job.name));
        }
        let sections = self
            .sections(changes, limit)
            .into_iter()
            .chain(changes.into_iter().flat_map(|_| self.sections(None, limit)));
        for section in sections {
            write_section(&section, hide, &mut html).map_err(std::io::Error::other)?;
        }
        if !lanes.is_empty() {
            gantt::draw(&lanes, None, &mut chart)?;
            html += &format!(
                r#"<iframe title="Gantt chart" src="data:image/svg+xml;base64,{}"></iframe>"#,
                BASE64_STANDARD.encode(chart)
            );
        }
        Ok(html)
    }

    /// Writes a page with the report and a Gantt chart, and a flame graph if the stacks were
    /// [kept](super::Options::keep_stacks). With a `base`, it also has what changed. Needs the feature `html`.
    pub fn write_page(
        &self,
        base: Option<&Self>,
        limit: usize,
        options: &page::Options,
        writer: impl Write,
    ) -> Result<()> {
        let mut profile = self.stacks.clone();
        Transform::new(&transform::Options {
            demangle: cfg!(feature = "demangle"),
            ..Default::default()
        })?
        .apply(&mut profile)?;
        profile.notes = self.notes.clone();
        let changes = base.map(|base| self.changes_since(base));
        page::write_with_report(
            &profile,
            None,
            options,
            |hide| self.html(changes.as_ref(), limit, hide),
            writer,
        )
    }
}
