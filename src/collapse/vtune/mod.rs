//! Intel VTune top-down reports: CSV with any delimiter, aligned text, or rows copied from the GUI.
//!
//! ```text
//! vtune -report top-down -r RESULT -call-stack-mode all -column "CPU Time:Self,Module" \
//!       -format csv -csv-delimiter comma -report-output profile.csv
//! ```
//!
//! ```
//! use collapse_any::collapse::{Collapse, vtune};
//!
//! let report = r#"Function Stack,CPU Time:Self,Module
//! main,0.250,app
//!  "put<int, char>",0.0104,app
//!  "put<int, char>",0.0104,app
//! "#;
//! let mut folded = Vec::new();
//! vtune::Folder::default().collapse(report.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"app`main 250000000\napp`main;app`put<int, char> 20800000\n");
//! # Ok::<(), std::io::Error>(())
//! ```

mod columns;
mod rows;
mod table;
mod tokeniser;

use crate::diagnostics::Result;
use crate::engine::{Builder, Flag, Verdict};
use crate::input::{Head, Input};
use columns::{Columns, refusal};
use table::HeaderSearch;

declare_format! {
    name: "vtune",
    description: "Intel VTune top-down report",
    command: columns::COMMAND,
    metrics: &columns::METRICS,
    parts: [Module: "add `Module` to the report's -column", File: "add `Source File` to the report's -column", Line: "add `Source File` and `Source Line` to the report's -column"],
    threads: nthreads,
    flags: [
        Flag::NO_MODULES
            => |options, _| options.no_modules = true,
    ],
}

declare_options! {
    /// `ns`, `ms`, `us`, `clockticks`, `bytes`, `allocations` or `instructions`. The default is the
    /// first of these that the report has.
    metric,
    threads: nthreads,
    /// Name frames `function`, not ``module`function``.
    pub no_modules: bool,
}

fn sniff(head: &Head<'_>) -> Verdict {
    let mut search = HeaderSearch::default();
    let is_found = head.lines().next().is_some_and(table::is_warning)
        || head.lines().any(|line| search.feed(line).is_some() || search.saw_flat_table);
    Verdict::from_signature(is_found, head)
}

fn parse(options: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    let mut search = HeaderSearch::default();
    let (table, line) = loop {
        let Some(line) = input.next_line()? else {
            return Err(match search.saw_flat_table {
                true => refusal(
                    "this is a flat VTune table (hotspots, callstacks, bottom-up or gprof-cc)",
                )
                .into_no_profile(),
                false => refusal("found no VTune call tree, which starts with `Function Stack`"),
            });
        };
        if let Some(table) = search.feed(line.bytes) {
            break (table, line.number);
        }
        out.notes.pass_over(line.bytes, line.number);
    };
    let columns = Columns::of(&table, line, out)?;
    rows::fold(input, table, columns, !options.no_modules, out)
}
