//! Where the result goes: standard output, or a file that is replaced only when it is whole.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use collapse_any::collapse::guess;
use collapse_any::report::Screen;
use collapse_any::{Error, ErrorKind, Input, Sources};
use same_file::Handle;

use super::failure::{Failure, Outcome};
use super::options::Common;
use super::replace::{check_writable, write_file};

#[derive(Default)]
pub struct Output {
    path: Option<PathBuf>,
}

impl Output {
    /// Refuses a path that is one of the inputs, under any name. An earlier report that lies in an
    /// input directory is no input.
    pub fn new(common: &Common, inputs: &[Sources]) -> Outcome<Self> {
        let path = common.output.as_deref().filter(|&path| path != Path::new("-"));
        if let Some(path) = path.filter(|path| path.is_file())
            && let Ok(existing) = Handle::from_path(path)
        {
            // Opening a named pipe to compare it would take its data.
            let is_same = |input: Option<&Path>| {
                input.is_none_or(Path::is_file)
                    && input
                        .map_or_else(Handle::stdin, Handle::from_path)
                        .is_ok_and(|h| h == existing)
            };
            if inputs.iter().flat_map(|sources| sources.paths()).any(is_same)
                && (common.format.is_some() || !is_unrecognised(path))
            {
                return Err(Failure::Refused(format!(
                    "{}: the output would overwrite one of the inputs; choose another name",
                    path.display()
                )));
            }
        }
        if let Some(path) = path {
            check_writable(path).map_err(|error| Error::from(error).in_file(path.display()))?;
        }
        Ok(Self { path: path.map(Path::to_owned) })
    }

    pub fn write<E>(&self, write: impl FnOnce(&mut dyn Write) -> Result<(), E>) -> Outcome
    where
        Error: From<E>,
    {
        let write = |writer: &mut dyn Write| {
            let mut writer = BufWriter::new(writer);
            write(&mut writer)?;
            writer.flush().map_err(<Error as From<io::Error>>::from)
        };
        let (written, name) = match &self.path {
            None => (write(&mut io::stdout().lock()), Path::new("standard output")),
            Some(path) => (write_file(path, write), path.as_path()),
        };
        Ok(written.map_err(|error: Error| error.in_file(name.display()))?)
    }
}

fn is_unrecognised(path: &Path) -> bool {
    let detected = Input::open(path)
        .and_then(|mut input| guess::Folder::default().detect(&mut input).map(drop));
    detected.is_err_and(|error| matches!(error.kind(), ErrorKind::Unrecognised(_)))
}

/// The extension of this value of `-o`, in lower case; empty if there is none.
pub fn extension(path: Option<&Path>) -> String {
    path.and_then(Path::extension).unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Warns if the extension of `-o` promises something other than what is written, whose own
/// extensions are the words of `fitting`.
pub fn warn_of_extension(common: &Common, written: &str, fitting: &str) {
    const PROMISING: &str =
        "csv dot folded gv gz html jpg json pb pdf png pprof speedscope svg zst";
    let extension = extension(common.output.as_deref());
    let is_among = |list: &str| list.split_whitespace().any(|it| it == extension);
    if is_among(PROMISING) && !is_among(fitting) {
        log::warn!("warning: this .{extension} file gets {written}");
    }
}

/// Whether the output for this value of `-o` is a terminal.
pub fn is_terminal(path: Option<&Path>) -> bool {
    match path.filter(|&path| path != Path::new("-")) {
        None => io::stdout().is_terminal(),
        Some(path) => {
            let device = path.starts_with("/dev").then(|| File::options().append(true).open(path));
            device.is_some_and(|opened| opened.is_ok_and(|file| file.is_terminal()))
        }
    }
}

/// The width and colours of where a table goes.
pub fn screen(common: &Common) -> Screen {
    let mut screen = Screen::default();
    if is_terminal(common.output.as_deref()) {
        let variable = |name| std::env::var_os(name).unwrap_or_default();
        screen.columns = terminal_size::terminal_size().map(|(width, _)| width.0.into());
        screen.colour = variable("NO_COLOR").is_empty() && variable("TERM") != "dumb";
    }
    screen
}
