//! Where the result goes: standard output, or a file that is replaced only when it is whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use collapse_any::collapse::guess;
use collapse_any::{Error, ErrorKind, Input, Sources};
use same_file::Handle;

use super::args::Common;
use super::failure::{Failure, Outcome};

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

fn write_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<(), Error>,
) -> Result<(), Error> {
    let older = fs::metadata(path).ok();
    // `/dev/stdout` may lead to a file that the shell holds open, which must not be replaced.
    let is_descriptor =
        ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|d| path.starts_with(d));
    if is_descriptor || older.as_ref().is_some_and(|older| !older.is_file()) {
        return write(&mut File::options().append(true).open(path)?);
    }
    // Through a link, replace the file and keep the link.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let directory = path.parent().unwrap_or(Path::new("."));
    let create = |path: &Path| File::create_new(path);
    let mut beside =
        tempfile::Builder::new().prefix(".collapse-any-").make_in(directory, create)?;
    if let Some(older) = older {
        beside.as_file().set_permissions(older.permissions())?;
    }
    write(beside.as_file_mut())?;
    beside.persist(&path).map_err(|failed| failed.error)?;
    Ok(())
}
