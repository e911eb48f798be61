//! The command line's grammar and help.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{ArgAction, Args, CommandFactory, Parser, Subcommand, ValueEnum};
use collapse_any::collapse::{SplitBy, TimeRange};
use collapse_any::report::graph;

use super::format_flags::FormatFlags;

const EXAMPLES: &str = "\
Examples:
  collapse-any < app.prof > app.folded           detect the format and fold
  collapse-any -m bytes app.prof                 fold another metric
  collapse-any profiles/ -o all.pprof            sum a directory, as pprof
  perf script | collapse-any flamegraph -o a.svg draw a flame graph
  collapse-any top --focus parse app.prof        the hottest frames under parse
  collapse-any diff old.perf new.perf -o d.svg   draw what changed

Exit codes:
  0 done, perhaps with warnings   2 wrong usage
  1 input refused, or I/O failed  3 format not recognised, or empty input";

/// Turns any profiler's or compiler's timing output into folded stacks
#[derive(Parser)]
#[command(name = "collapse-any", bin_name = "collapse-any", version)]
#[command(override_usage = "collapse-any [COMMAND] [OPTIONS] [INPUT]...", after_long_help = EXAMPLES)]
#[command(help_template = "{about}\n{usage-heading} {usage}\n\n{all-args}{after-help}")]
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
    Flamegraph {
        #[command(flatten)]
        inputs: Inputs,
        #[command(flatten)]
        reading: Reading,
        #[command(flatten)]
        picture: Picture,
    },
    /// List the hottest frames
    Top(Top),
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
    Phases(Rows),
    /// Write a Scala Gantt table: CSV, or a chart with -o NAME.svg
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

#[derive(Args, Default)]
#[command(next_help_heading = "Flame graph")]
pub struct Picture {
    /// The heading
    #[arg(long, value_name = "TEXT")]
    pub title: Option<String>,
    /// A fixed width [default: 1200, or the browser's]
    #[arg(long, value_name = "PIXELS", value_parser = clap::value_parser!(u32).range(300..=100_000))]
    pub width: Option<u32>,
    /// Put the root at the top
    #[arg(long)]
    pub inverted: bool,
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

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Sort {
    #[value(name = "self")]
    Own,
    Total,
}

#[derive(Args)]
pub struct Inputs {
    /// Files, directories or -; standard input if none
    #[arg(value_name = "INPUT", hide_short_help = true)]
    pub paths: Vec<PathBuf>,
}

#[derive(Args, Default)]
pub struct Opening {
    /// In a directory, read only the files that match; may be repeated
    #[arg(long, value_name = "GLOB", hide_short_help = true)]
    pub include: Vec<String>,
    /// The inputs' encoding, such as windows-1252 or shift_jis [default: UTF-8 or UTF-16]
    #[arg(long, value_name = "LABEL", hide_short_help = true)]
    pub encoding: Option<String>,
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

#[derive(Args, Default)]
pub struct Verbosity {
    /// No warnings
    #[arg(short, long, hide_short_help = true)]
    pub quiet: bool,
    /// More messages
    #[arg(short, long, action = ArgAction::Count, hide_short_help = true)]
    pub verbose: u8,
}

// The options of every command that reads profiles.
#[derive(Args, Default)]
pub struct Common {
    /// Write to FILE, replacing it only on success
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Skip detection
    #[arg(short, long, value_name = "NAME", hide_possible_values = true)]
    #[arg(value_parser = PossibleValuesParser::new(format_names()))]
    pub format: Option<String>,
    #[command(flatten)]
    pub opening: Opening,
    /// Fail on any warning about the input
    #[arg(long, hide_short_help = true)]
    pub strict: bool,
    /// Report what was read, skipped and kept
    #[arg(long, hide_short_help = true)]
    pub stats: bool,
    #[command(flatten)]
    pub verbosity: Verbosity,
}

fn format_names() -> impl Iterator<Item = &'static str> {
    collapse_any::collapse::formats().iter().map(|info| info.name)
}

// The options of the commands that fold.
#[derive(Args, Default)]
pub struct Reading {
    /// Which value to fold (see `formats`)
    #[arg(short, long, value_name = "NAME")]
    pub metric: Option<String>,
    #[command(flatten)]
    pub common: Common,
    /// Use at most N threads [default: all cores]
    #[arg(short, long, value_name = "N", hide_short_help = true)]
    pub nthreads: Option<usize>,
    #[command(flatten)]
    pub grouping: Grouping,
    #[command(flatten)]
    pub selection: Selection,
    #[command(flatten)]
    pub shape: Shape,
    #[command(flatten)]
    pub flags: FormatFlags,
    /// inferno's programs succeed on empty input.
    #[arg(skip)]
    pub accepts_empty: bool,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Modules, lines, threads and time")]
pub struct Grouping {
    /// What a frame is
    #[arg(long, value_name = "PART", default_value = "function", hide_short_help = true)]
    pub group_by: Group,
    /// Add a root frame for each input, thread or label:KEY
    #[arg(long, value_name = "WHAT", hide_short_help = true)]
    pub split_by: Vec<SplitBy>,
    /// Keep only these seconds from each input's first event; either end may be left out
    #[arg(long, value_name = "START..END", hide_short_help = true)]
    pub time_range: Option<TimeRange>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Group {
    #[default]
    Function,
    Line,
    File,
    Module,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Filters")]
pub struct Selection {
    /// Keep only stacks with a frame that matches
    #[arg(long, value_name = "RE", hide_short_help = true)]
    pub focus: Vec<String>,
    /// Drop stacks with a frame that matches
    #[arg(long, value_name = "RE", hide_short_help = true)]
    pub ignore: Vec<String>,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Filters")]
pub struct Shape {
    /// Remove frames that match, and keep their weight
    #[arg(long, value_name = "RE", hide_short_help = true)]
    pub hide: Vec<String>,
    /// Merge direct recursion
    #[arg(long, hide_short_help = true)]
    pub collapse_recursion: bool,
    /// Put the leaf first
    #[arg(long, hide_short_help = true)]
    pub reverse: bool,
    /// Cut stacks after N frames, and keep their weight
    #[arg(long, value_name = "N", hide_short_help = true)]
    pub max_depth: Option<usize>,
    /// Demangle Rust and C++ names
    #[arg(long, hide_short_help = true)]
    pub demangle: bool,
}

/// Exits on wrong usage, and after help.
pub fn parse(mut words: Vec<OsString>) -> Command {
    let Cli { command, fold } = Cli::parse_from(&words);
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
    command.unwrap_or(Command::Fold(fold))
}

pub fn short_help() -> String {
    Cli::command().render_help().to_string()
}
