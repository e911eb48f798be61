//! What makes a Gantt chart zoom and search in a browser. Its script draws the chart again, from these
//! data, and hides the plain picture.

use std::io::{self, Write};
use std::ops::Range;

use super::script::{self, unit_table};
use super::svg::Text;
use crate::diagnostics::Unit;

const MODULES: [&str; 7] = [
    include_str!("../web/matcher.js"),
    include_str!("../web/text.js"),
    include_str!("../web/dom.js"),
    include_str!("../web/amounts.js"),
    include_str!("jobs.js"),
    include_str!("chart.js"),
    include_str!("main.js"),
];
pub(super) const LONGEST_LISTED: usize = 10;

/// Lines of cells with tabs between, which `jobs.js` reads. Each belongs to the last line of the sort above it.
#[derive(Default)]
pub(super) struct Explorer(String);

impl Explorer {
    fn line(&mut self, cells: &[&str]) {
        let cells = Vec::from_iter(cells.iter().map(|it| it.replace(char::is_control, " ")));
        self.0.extend([&cells.join("\t"), "\n"]);
    }

    pub fn new(title: &str, summary: &str) -> Self {
        let mut explorer = Self::default();
        explorer.line(&["chart", title, summary, &unit_table(&Unit::Nanoseconds)]);
        explorer
    }

    /// A kind of job or phase, with its colour and what the legend says of it.
    pub fn kind(&mut self, name: &str, colour: &str, figure: &str) {
        self.line(&["kind", name, colour, figure]);
    }

    pub fn lane(&mut self, label: &str) {
        self.line(&["lane", label]);
    }

    /// Times count from the start of the chart.
    pub fn job(&mut self, name: &str, kind: &str, span_ns: Range<u64>) {
        self.line(&["job", name, kind, &span_ns.start.to_string(), &span_ns.end.to_string()]);
    }

    pub fn phase(&mut self, kind: &str, span_ns: Range<u64>) {
        self.line(&["phase", kind, kind, &span_ns.start.to_string(), &span_ns.end.to_string()]);
    }

    /// Ends the document.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "<metadata id=\"jobs\">{}</metadata>", Text(&self.0))?;
        writeln!(out, "<style>\n{}</style>", include_str!("style.css"))?;
        writeln!(
            out,
            "<script><![CDATA[\n{}]]></script>\n</svg>",
            script::join(&[("LONGEST_LISTED", &LONGEST_LISTED)], &MODULES)
        )
    }
}
