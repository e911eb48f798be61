//! The options that several commands share.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{ArgAction, Args, ValueEnum};
use collapse_any::collapse::{SplitBy, TimeRange};

use super::format_flags::FormatFlags;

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
    /// The inputs' encoding, such as windows-1252 or shift_jis [default: UTF-8, or what a byte-order mark says]
    #[arg(long, value_name = "LABEL", hide_short_help = true)]
    pub encoding: Option<String>,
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
    /// Skip detection; in a directory, pick this format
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
    /// What folded text counts, such as ms, bytes or samples; it then joins other formats
    #[arg(long, value_name = "UNIT", hide_short_help = true)]
    pub unit: Option<String>,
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
    /// The program was called by one of inferno's names.
    #[arg(skip)]
    pub is_inferno: bool,
    /// Lines with two counts are shown as a change.
    #[arg(skip)]
    pub draws_two_counts: bool,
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
    Name,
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
    /// Replace each match in a name; $1 is a group. It applies before --focus
    #[arg(long, num_args = 2, value_names = ["RE", "TO"], allow_hyphen_values = true, hide_short_help = true)]
    pub rename: Vec<String>,
    /// Keep only stacks with a frame that matches, from the outermost such frame on
    #[arg(long, value_name = "RE", hide_short_help = true)]
    pub root: Vec<String>,
    /// From `flamegraph --base`.
    #[arg(skip)]
    pub base: Vec<String>,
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

/// Takes `5` or `5%`.
pub fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse().ok();
    number
        .filter(|it: &f64| it.is_finite() && *it >= 0.0)
        .ok_or("expected a percentage, such as 2.5")
}
