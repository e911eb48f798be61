//! What each command does.

use collapse_any::collapse::guess;
use collapse_any::{Notes, Sources};

use super::args::{Command, Fold, Inputs};
use super::failure::Outcome;
use super::output::Output;
use super::{listing, logger, read};

pub fn run(command: Command) -> Outcome {
    match command {
        Command::Fold(args) => fold(&args),
        Command::Detect { inputs, verbosity } => {
            logger::start(&verbosity);
            detect(&inputs)
        }
        Command::Formats { json: true } => Output::default().write(listing::write_json),
        Command::Formats { json: false } => Output::default().write(listing::write_text),
    }
}

fn fold(Fold { inputs, reading }: &Fold) -> Outcome {
    logger::start(&reading.common.verbosity);
    let sources = Sources::new(read::paths(inputs)?)?;
    let output = Output::new(reading.common.output.as_deref(), &[&sources])?;
    let profile = read::profile(&sources, reading)?;
    output.write(|out| profile.stacks.write(out))
}

fn detect(inputs: &Inputs) -> Outcome {
    let paths = read::paths(inputs)?;
    let shows_paths = paths.len() > 1 || paths.iter().any(|path| path.is_dir());
    let folder = guess::Folder::default();
    let mut notes = Notes::default();
    let mut lines = String::new();
    Sources::new(paths)?.for_each(&mut notes, |mut input, _| {
        let format = folder.detect(&mut input)?.name();
        lines += &match input.name().filter(|_| shows_paths) {
            Some(path) => format!("{path}\t{format}\n"),
            None => format!("{format}\n"),
        };
        Ok(())
    })?;
    notes.log();
    Output::default().write(|out| out.write_all(lines.as_bytes()))
}
