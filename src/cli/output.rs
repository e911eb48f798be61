//! Where the result goes: standard output, or a file that is replaced only when it is whole.

use std::fs::{File, Metadata};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use collapse_any::collapse::guess;
use collapse_any::report::Screen;
use collapse_any::{Error, Request, Sources};
use same_file::Handle;

use super::failure::{Failure, Outcome};
use super::options::Common;
use super::replace::{check_writable, write_file};

const STANDARD_OUTPUT: &str = "standard output";

#[derive(Default)]
pub struct Output {
    path: Option<PathBuf>,
}

impl Output {
    /// Refuses an output that would harm one of the inputs, or any other raw profile.
    pub fn new(common: &Common, inputs: &[Sources]) -> Outcome<Self> {
        let path = common.output.as_deref().filter(|&path| path != Path::new("-"));
        let mut request = Request::default();
        request.format = common.format.clone();
        let folder = guess::Folder::from(request);
        let name = path.unwrap_or(Path::new(STANDARD_OUTPUT)).display();
        if file_at(path, Handle::stdout).is_some_and(|file| is_input(&file, inputs, &folder)) {
            let cause = format!("{name}: the output is one of the inputs; write to another file");
            return Err(Failure::Refused(cause));
        }
        if let Some(path) = path {
            check_writable(path).map_err(|error| Error::from(error).in_file(&name))?;
            // `-o *.prof` makes the first profile the output.
            if let Some(format) = path.is_file().then(|| folder.raw_format_of(path)).flatten() {
                return Err(Failure::Refused(format!(
                    "{name}: the output would replace a {format} profile; \
                     give -o another name, or remove the file first"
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
            None => (write(&mut *standard_output()), Path::new(STANDARD_OUTPUT)),
            Some(path) => (write_file(path, write), path.as_path()),
        };
        Ok(written.map_err(|error: Error| error.in_file(name.display()))?)
    }
}

/// Rust's own handle reports success where the descriptor is not open for writing.
fn standard_output() -> Box<dyn Write> {
    #[cfg(unix)]
    if let Ok(descriptor) = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned() {
        return Box::new(File::from(descriptor));
    }
    Box::new(io::stdout().lock())
}

/// The regular file at `path`, or else behind a standard stream.
fn file_at(path: Option<&Path>, stream: fn() -> io::Result<Handle>) -> Option<Handle> {
    match path {
        // Opening a named pipe to compare it would take its data.
        Some(path) => path.is_file().then(|| Handle::from_path(path).ok())?,
        None => stream().ok().filter(|it| it.as_file().metadata().is_ok_and(|it| it.is_file())),
    }
}

/// Whether `output` is read, under any name. An earlier result that a directory leaves out is not.
fn is_input(output: &Handle, inputs: &[Sources], folder: &guess::Folder) -> bool {
    let length = |metadata: io::Result<Metadata>| metadata.map(|it| it.len()).ok();
    let own_length = length(output.as_file().metadata());
    let is_same = |path: &Option<&Path>| {
        // This spares opening each of thousands of inputs.
        path.is_none_or(|path| length(path.metadata()) == own_length)
            && file_at(*path, Handle::stdin).is_some_and(|file| file == *output)
    };
    inputs.iter().any(|it| it.paths().filter(is_same).any(|path| folder.would_read(it, path)))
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
