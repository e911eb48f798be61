//! The command `detect`.

use std::io::{self, Write};

use collapse_any::collapse::guess;
use collapse_any::{Error, ErrorKind, Notes, Sources};
use serde_json::json;

use super::args::Detect;
use super::failure::{Failure, Outcome};
use super::options::Common;
use super::output::Output;
use super::{logger, read};

/// An input's name, and its format if it has one.
type Finding = (String, Option<&'static str>);

/// Adds what it finds even if it fails.
fn survey(sources: &Sources, findings: &mut Vec<Finding>) -> Result<(), Error> {
    let (folder, mut notes) = (guess::Folder::default(), Notes::default());
    sources.for_each(&mut notes, |mut input, _| {
        let format = folder.detect(&mut input).map(|format| format.name());
        findings.push((input.name().unwrap_or_default().to_owned(), format.as_ref().ok().copied()));
        format.map(drop)
    })?;
    notes.log();
    Ok(())
}

fn write_lines(findings: &[Finding], shows_paths: bool, out: &mut dyn Write) -> io::Result<()> {
    findings.iter().try_for_each(|(path, format)| match format {
        Some(format) if shows_paths => writeln!(out, "{}\t{format}", logger::printable(path)),
        Some(format) => writeln!(out, "{format}"),
        None => Ok(()),
    })
}

pub fn run(args: &Detect) -> Outcome {
    logger::start(&args.verbosity);
    let paths = read::paths(&args.inputs)?;
    let shows_paths = paths.len() > 1 || paths.iter().any(|path| path.is_dir());
    let (mut findings, mut failure) = (Vec::new(), None);
    for path in paths {
        let is_named = !path.is_dir();
        let sources = read::sources(vec![path], &args.opening);
        if let (true, Ok(sources)) = (is_named, &sources) {
            Output::new(&Common::default(), std::slice::from_ref(sources))?;
        }
        if let Err(later) = sources.and_then(|sources| Ok(survey(&sources, &mut findings)?)) {
            // The last is reported by the caller, and sets the exit code.
            failure.replace(later).map(Failure::report);
        }
    }
    let described =
        || findings.iter().map(|(path, format)| json!({ "path": path, "format": format }));
    Output::default().write(|out| match args.json {
        true => writeln!(out, "{:#}", described().collect::<serde_json::Value>()),
        false => write_lines(&findings, shows_paths, out),
    })?;
    match (failure, findings.iter().find(|finding| args.json && finding.1.is_none())) {
        (Some(failure), _) => Err(failure),
        (None, Some((path, _))) => {
            Err(Error::from(ErrorKind::Unrecognised("not recognised".into())).in_file(path).into())
        }
        (None, None) => Ok(()),
    }
}
