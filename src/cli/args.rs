//! The command line's grammar and help.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use collapse_any::report::graph;
use collapse_any::report::top::Order;

use super::options::{Common, Inputs, Opening, Reading, Selection, Verbosity, percentage};
use super::picture::Picture;

/// It fits one screen, so it is not made from the grammar.
pub const HELP: &str = "\
Examples:
  collapse-any < perf.data > app.folded       detect the format, and fold it
  collapse-any top perf.data                  list the hottest functions
  collapse-any view perf.data -o app.html     explore a profile in a browser
  collapse-any top -m leaked heaptrack.zst    find a leak
  collapse-any build-report build/            say why a build is slow
  collapse-any compare old.data new.data      say what got slower

Usage: collapse-any [COMMAND] [OPTIONS] [INPUT]...

Commands:
  Tables    top, tree, callers, list, compare, build-report, phases, summary
  Pictures  view, flamegraph, diff, graph, gantt
  Others    fold (the default), detect, formats, completions, man

Common options:
  -o, --output FILE  Write to FILE; NAME.pprof and NAME.json convert the profile
  -m, --metric NAME  Pick what to measure, such as time or alloc
  -f, --format NAME  Skip detection; in a directory, pick this format
  -V, --version      Print the version

`collapse-any COMMAND --help` lists the options of a command.
`collapse-any formats` lists each format with its metrics and its own options.
";

pub const EXIT_CODES: &str = "\
Exit codes:
  0 done, perhaps with warnings   2 wrong usage
  1 input refused, or I/O failed  3 format not recognised, or empty input
  4 `compare --fail-above` found more growth
  5 with --runs, it may have, but the runs are too noisy to tell";

/// Turns any profiler's or compiler's timing output into folded stacks
#[derive(Parser)]
#[command(name = "collapse-any", bin_name = "collapse-any", version)]
#[command(override_usage = "collapse-any [COMMAND] [OPTIONS] [INPUT]...", override_help = HELP)]
#[command(args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    fold: Fold,
}

// Scripts start this thousands of times, so only the grammar of the command in use is built.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Write folded stacks (the default)
    Fold(Fold),
    /// Draw an interactive SVG flame graph
    Flamegraph(Flamegraph),
    /// Write one interactive HTML page with the whole profile
    View(View),
    /// List the hottest frames
    Top(Top),
    /// Print the call tree
    Tree(Tree),
    /// List the callers and callees of frames
    Callers(Callers),
    /// Show functions' source, with the weight of each line
    List(List),
    /// List what changed between two profiles; can fail CI
    Compare(Compare),
    /// Say why a build is slow
    BuildReport(BuildReport),
    /// Write a call graph: DOT, or -o NAME.pdf, .png or .svg
    Graph {
        #[command(flatten)]
        inputs: Inputs,
        /// Keep the N heaviest nodes; 0 keeps all
        #[arg(long, value_name = "N", default_value_t = graph::Options::default().node_count)]
        node_count: usize,
        #[command(flatten)]
        reading: Reading,
    },
    /// Compare two profiles: lines, or a graph with -o NAME.svg
    Diff(Diff),
    /// Write the OCaml pass profiles of a build as one CSV
    Summary {
        #[command(flatten)]
        rows: Rows,
        /// The same as -o
        #[arg(long = "summary_path", alias = "summary-path")]
        #[arg(value_name = "FILE", conflicts_with = "output")]
        summary_path: Option<PathBuf>,
    },
    /// List Scala phase times, for each run and in total
    Phases {
        /// time, cpu, user or alloc [default: time]
        #[arg(short, long, value_name = "NAME")]
        metric: Option<String>,
        /// As JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        rows: Rows,
    },
    /// Show when a build's jobs ran: CSV, or a chart with -o NAME.svg
    Gantt(Rows),
    /// Name the format of each input
    Detect(Detect),
    /// List the formats, their metrics, and how to produce them
    Formats {
        /// As JSON
        #[arg(long)]
        json: bool,
    },
    /// Write a completion script for a shell
    Completions {
        /// The shell to write it for
        shell: clap_complete::Shell,
    },
    /// Write the manual page
    Man,
}

#[derive(Args)]
pub struct Flamegraph {
    #[command(flatten)]
    pub inputs: Inputs,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub picture: Picture,
    /// Keep only stacks with a frame of this name, from the innermost on; may be repeated
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    pub base: Vec<String>,
    /// Draw folded lines in their order, merged only with their neighbours
    #[arg(long, hide_short_help = true)]
    pub flamechart: bool,
}

#[derive(Args)]
pub struct View {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Compare with this earlier profile
    #[arg(long, value_name = "BEFORE")]
    pub base: Option<PathBuf>,
    /// The heading [default: the inputs' names]
    #[arg(long, value_name = "TEXT")]
    pub title: Option<String>,
    /// Put the source of the profile's lines, from this directory, into the page
    #[arg(long, value_name = "DIR")]
    pub source: Option<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct Detect {
    #[command(flatten)]
    pub inputs: Inputs,
    /// As JSON, with null for an input that is not recognised
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub opening: Opening,
    #[command(flatten)]
    pub verbosity: Verbosity,
}

#[derive(Args)]
pub struct Top {
    #[command(flatten)]
    pub inputs: Inputs,
    /// List N frames; 0 lists all
    #[arg(long, value_name = "N", default_value_t = 20)]
    pub limit: usize,
    /// The column to sort by
    #[arg(long, value_name = "COLUMN", default_value = "self")]
    pub sort: Sort,
    /// As JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct Tree {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Leave out call paths with less of the weight; 0 shows all
    #[arg(long, value_name = "PERCENT", default_value = "1", value_parser = percentage)]
    pub min_share: f64,
    /// As JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct Callers {
    /// The frames: a regular expression that may match anywhere in a name
    #[arg(value_name = "RE")]
    pub pattern: String,
    #[command(flatten)]
    pub inputs: Inputs,
    /// List N callers and N callees of each frame; 0 lists all, as JSON does
    #[arg(long, value_name = "N", default_value_t = 50)]
    pub limit: usize,
    /// As JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct List {
    /// The functions: a regular expression that may match anywhere in a name
    #[arg(value_name = "RE")]
    pub pattern: String,
    #[command(flatten)]
    pub inputs: Inputs,
    /// Where to find source files; nothing outside it is opened
    #[arg(long, value_name = "DIR", default_value = ".")]
    pub source: PathBuf,
    /// As JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct Compare {
    /// The earlier profile: a file, a directory or -
    pub before: PathBuf,
    /// The later profile
    pub after: PathBuf,
    /// Exit with 4 if the total, after filters, grew by more than this
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    pub fail_above: Option<f64>,
    /// With --fail-above, also gate the total of each frame that matters
    #[arg(long, requires = "fail_above")]
    pub each: bool,
    /// The least share of either side that a frame must hold for --each [default: 1]
    #[arg(long, value_name = "PERCENT", value_parser = percentage, requires = "each")]
    pub min_share: Option<f64>,
    /// Each entry of the two directories is one run: compare medians, and test for noise
    #[arg(long)]
    pub runs: bool,
    /// List N frames; 0 lists all [default: 20, or all in JSON]
    #[arg(long, value_name = "N")]
    pub limit: Option<usize>,
    /// The weight to show, and whose change to sort by
    #[arg(long, value_name = "COLUMN", default_value = "self")]
    pub sort: Sort,
    /// As JSON
    #[arg(long)]
    pub json: bool,
    /// As Markdown, for a pull request
    #[arg(long, conflicts_with = "json")]
    pub markdown: bool,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct BuildReport {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Show what changed since this earlier build
    #[arg(long, value_name = "BEFORE")]
    pub base: Option<PathBuf>,
    /// List N rows of each part; 0 lists all [default: 10, or all in JSON]
    #[arg(long, value_name = "N")]
    pub limit: Option<usize>,
    /// As JSON
    #[arg(long)]
    pub json: bool,
    /// As Markdown, for a pull request
    #[arg(long, conflicts_with = "json")]
    pub markdown: bool,
    /// Use at most N threads [default: all cores]
    #[arg(short, long, value_name = "N", hide_short_help = true)]
    pub nthreads: Option<usize>,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Sort {
    #[value(name = "self")]
    Own,
    Total,
}

impl From<Sort> for Order {
    fn from(sort: Sort) -> Self {
        if sort == Sort::Total { Self::Total } else { Self::Own }
    }
}

#[derive(Args)]
pub struct Fold {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Write folded, pprof or speedscope
    ///
    /// The default comes from the extension of -o (.pprof, .pb.gz, .json), and else is folded.
    #[arg(long, value_name = "FORMAT", hide_possible_values = true)]
    pub to: Option<Target>,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Target {
    Folded,
    Pprof,
    Speedscope,
}

#[derive(Args, Default)]
pub struct Diff {
    /// The earlier profile: a file, a directory or -
    pub before: PathBuf,
    /// The later profile
    pub after: PathBuf,
    #[command(flatten)]
    pub flags: DiffFlags,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub picture: Picture,
}

#[derive(Args, Default)]
pub struct DiffFlags {
    /// Scale BEFORE to the total of AFTER
    #[arg(long)]
    pub normalize: bool,
    /// Replace hexadecimal numbers with 0x...
    #[arg(short, long)]
    pub strip_hex: bool,
}

// The arguments of a report on one format's rows.
#[derive(Args)]
pub struct Rows {
    #[command(flatten)]
    pub inputs: Inputs,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    pub selection: Selection,
}

/// To clap, a wish for the help or the version is an error too.
pub fn parse(mut words: Vec<OsString>) -> clap::error::Result<Command> {
    let Cli { command, fold } = Cli::try_parse_from(&words)?;
    // In `collapse-any -q detect x`, the command was taken for an input.
    if command.is_none()
        && let Some(first) = fold.inputs.paths.first()
        && Command::has_subcommand(&first.to_string_lossy())
        && let Some(at) = words.iter().take_while(|w| *w != "--").position(|word| word == first)
        && at > 1
    {
        words[1..=at].rotate_right(1);
        return parse(words);
    }
    Ok(command.unwrap_or(Command::Fold(fold)))
}
