//! Run through a link named like one of inferno's programs, the binary acts as that program.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::Parser;

use super::args::{Command, Diff, DiffFlags, Flamegraph, Fold};
use super::options::Verbosity;

/// Compares two files of folded stacks
#[derive(Parser)]
#[command(version)]
struct DiffFolded {
    before: PathBuf,
    after: PathBuf,
    /// Scale the first file to the total of the second
    #[arg(short, long)]
    normalize: bool,
    /// Replace hexadecimal numbers with 0x...
    #[arg(short, long)]
    strip_hex: bool,
    #[command(flatten)]
    verbosity: Verbosity,
}

/// Folds a profile of the format in this program's name
#[derive(Parser)]
#[command(version)]
struct CollapseOne {
    #[command(flatten)]
    fold: Fold,
}

/// Draws a flame graph of folded stacks, or of any profile
#[derive(Parser)]
#[command(version)]
struct Draw {
    #[command(flatten)]
    args: Flamegraph,
}

/// inferno's default, in percent.
const THINNEST_FRAME: f64 = 0.01;

/// `None` if the program was not called by such a name.
pub fn parse(words: &[OsString]) -> clap::error::Result<Option<Command>> {
    let name = words.first().and_then(|word| Path::new(word).file_stem()?.to_str());
    let name = name.unwrap_or_default();
    let name = name.strip_prefix("inferno-").unwrap_or(name);
    if name == "diff-folded" {
        let DiffFolded { before, after, normalize, strip_hex, verbosity } =
            Parser::try_parse_from(words)?;
        let mut diff =
            Diff { before, after, flags: DiffFlags { normalize, strip_hex }, ..Diff::default() };
        diff.reading.is_inferno = true;
        diff.reading.common.format = Some("folded".into());
        diff.reading.common.verbosity = verbosity.or_from_environment();
        return Ok(Some(Command::Diff(diff)));
    }
    if name == "flamegraph" {
        let Draw { mut args } = Parser::try_parse_from(words)?;
        let verbosity = &mut args.reading.common.verbosity;
        *verbosity = std::mem::take(verbosity).or_from_environment();
        args.picture.minwidth.get_or_insert(THINNEST_FRAME);
        args.reading.is_inferno = true;
        return Ok(Some(Command::Flamegraph(args)));
    }
    let Some(tool) = name.strip_prefix("collapse-") else { return Ok(None) };
    let format = match tool {
        "guess" => None,
        "recursive" => Some("folded"),
        _ if collapse_any::collapse::formats().iter().any(|info| info.name == tool) => Some(tool),
        _ => return Ok(None),
    };
    let CollapseOne { mut fold } = Parser::try_parse_from(words)?;
    let reading = &mut fold.reading;
    reading.common.format = reading.common.format.take().or(format.map(str::to_owned));
    reading.common.verbosity = std::mem::take(&mut reading.common.verbosity).or_from_environment();
    reading.shape.collapse_recursion |= tool == "recursive";
    reading.is_inferno = true;
    Ok(Some(Command::Fold(fold)))
}

impl Verbosity {
    /// inferno lets `RUST_LOG` override the level.
    fn or_from_environment(self) -> Self {
        let level =
            std::env::var("RUST_LOG").ok().and_then(|level| level.parse::<log::LevelFilter>().ok());
        match level.filter(|_| !self.quiet) {
            Some(level) => Self {
                quiet: level < log::Level::Warn,
                verbose: u8::from(level > log::Level::Warn),
            },
            None => self,
        }
    }
}
