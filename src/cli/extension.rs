//! What the extension of `-o` asks for. A file never gets another format than its name promises.

use std::path::Path;

use super::args::{Callers, Command, Compare, Fold, List, Target, Top, Tree};
use super::failure::{Failure, Outcome};

/// Programs open a file with one of these as a certain format. Any other name may hold anything.
const PROMISING: &str = "bz2 csv dot folded gif gv gz htm html jpeg jpg json pb pdf png pprof \
                         speedscope svg svgz webp xml xz zip zst";

/// The extension of this value of `-o`, in lower case; empty if there is none.
pub fn of(path: Option<&Path>) -> String {
    path.and_then(Path::extension).unwrap_or_default().to_string_lossy().to_lowercase()
}

/// What folding writes to a file of this name.
pub fn target_for(path: &Path) -> Target {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    if ends_in(&[".pprof", ".pb", ".pb.gz", ".pprof.gz"]) {
        Target::Pprof
    } else if ends_in(&[".json", ".speedscope"]) {
        Target::Speedscope
    } else {
        Target::Folded
    }
}

/// What a command writes.
struct Written {
    /// The extensions that suit it, as words.
    fitting: &'static str,
    /// What it is, and the way forward.
    advice: &'static str,
}

const fn written(fitting: &'static str, advice: &'static str) -> Written {
    Written { fitting, advice }
}

const FOLDED: Written = written(
    "folded txt",
    "plain folded text; name it .folded, .pprof or .json, or insist with --to folded \
     (`view` writes .html, and `flamegraph` .svg)",
);
const SVG: Written = written("svg", "SVG; use -o NAME.svg (`view` writes .html)");
const PAGE: Written = written("html htm", "HTML; use -o NAME.html (`flamegraph` writes .svg)");
const GRAPH: Written = written("dot gv pdf png svg", "DOT text; name it .dot, .pdf, .png or .svg");
const DIFF: Written =
    written("folded svg", "lines of `stack before after`; name it .folded, or .svg for a picture");
const SUMMARY: Written = written("csv", "CSV; use -o NAME.csv");
const GANTT: Written = written("csv svg", "CSV; name it .csv, or .svg for a chart");
const BUILD_REPORT: Written =
    written("html htm", "a plain report; use -o NAME.txt, or NAME.html for a page");
const MARKDOWN: Written = written("", "Markdown; use -o NAME.md");
const JSON: Written = written("json", "JSON; use -o NAME.json");
const TABLE: Written = written("", "a plain table; use -o NAME.txt (--json gives JSON)");

/// The file that a command writes, unless any name will do.
fn output_of(command: &Command) -> Option<(&Path, Written)> {
    let table = |is_json| if is_json { JSON } else { TABLE };
    let (path, written) = match command {
        // With `--to`, or by one of inferno's names, the user has said what to write.
        Command::Fold(Fold { to, reading, .. }) => {
            let is_open = to.is_none() && !reading.is_inferno;
            let path = reading.common.output.as_deref().filter(|_| is_open)?;
            return (target_for(path) == Target::Folded).then_some((path, FOLDED));
        }
        Command::Flamegraph(args) => {
            let path = &args.reading.common.output;
            let is_other_picture = matches!(&*of(path.as_deref()), "png" | "pdf" | "jpg");
            (!args.reading.is_inferno || is_other_picture).then_some((path, SVG))?
        }
        Command::View(args) => (&args.reading.common.output, PAGE),
        Command::Compare(Compare { markdown: true, reading, .. }) => {
            (&reading.common.output, MARKDOWN)
        }
        Command::Top(Top { json, reading, .. })
        | Command::Tree(Tree { json, reading, .. })
        | Command::Callers(Callers { json, reading, .. })
        | Command::List(List { json, reading, .. })
        | Command::Compare(Compare { json, reading, .. }) => (&reading.common.output, table(*json)),
        Command::BuildReport(args) => {
            let plain = if args.markdown { MARKDOWN } else { BUILD_REPORT };
            (&args.common.output, if args.json { JSON } else { plain })
        }
        Command::Graph { reading, .. } => (&reading.common.output, GRAPH),
        Command::Diff(args) => (&args.reading.common.output, DIFF),
        Command::Summary { summary_path: path @ Some(_), .. } => (path, SUMMARY),
        Command::Summary { rows, .. } => (&rows.common.output, SUMMARY),
        Command::Phases { json, rows, .. } => (&rows.common.output, table(*json)),
        Command::Gantt(rows) => (&rows.common.output, GANTT),
        Command::Detect(_)
        | Command::Formats { .. }
        | Command::Completions { .. }
        | Command::Man => {
            return None;
        }
    };
    Some((path.as_deref()?, written))
}

/// Refuses a name that promises another format than the command writes.
pub fn check(command: &Command) -> Outcome {
    let Some((path, Written { fitting, advice })) = output_of(command) else { return Ok(()) };
    let extension = of(Some(path));
    let is_among = |list: &str| list.split_whitespace().any(|it| it == extension);
    match is_among(PROMISING) && !is_among(fitting) {
        true => Err(Failure::Usage(format!("this .{extension} file would get {advice}"))),
        false => Ok(()),
    }
}
