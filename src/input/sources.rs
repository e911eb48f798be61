//! The files, directories and standard input that one run reads.

use std::fs::File;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::decode::Encoding;
use super::listing::{Lister, SourceOptions};
use super::plain_file::Progress;
use super::wrapping::Wrapping;
use crate::diagnostics::{Error, ErrorKind, Notes, Result, WarningKind};
use crate::input::Input;

/// A list of inputs. A directory stands for its files in name order, and `-` for standard input.
///
/// A file that was named must be a profile; one that was only found in a directory is skipped
/// with a warning if it is not. A file that several links lead to counts once.
/// [`read_all`](crate::collapse::guess::Folder::read_all) and the reports take only one measurement
/// from a directory; [`for_each`](Self::for_each) goes through all of it.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub(crate) list: Vec<Source>,
}

#[derive(Clone, Debug)]
pub(crate) struct Source {
    /// `None` for standard input.
    pub path: Option<PathBuf>,
    /// The directory that it was found below; `None` if it was named.
    pub directory: Option<Arc<Path>>,
    /// Set once the files of that directory have been looked at.
    pub finding: Option<Finding>,
    progress: Option<Progress>,
    encoding: Option<Encoding>,
}

/// What detection found in a file of a directory, so that reading need not detect it again.
#[derive(Clone, Debug)]
pub(crate) enum Finding {
    Format(&'static str, Option<Wrapping>),
    /// With the cause.
    NoProfile(String),
    /// It is opened and detected as a named file is.
    Undecided,
}

impl Sources {
    /// Lists `paths`, going into directories at every depth.
    pub fn new(paths: impl IntoIterator<Item: AsRef<Path>>) -> Result<Self> {
        Self::listed(paths, &SourceOptions::default())
    }

    /// Lists `paths`, going into directories as `options` say.
    pub fn listed(
        paths: impl IntoIterator<Item: AsRef<Path>>,
        options: &SourceOptions,
    ) -> Result<Self> {
        let paths: Vec<_> = paths.into_iter().collect();
        let paths = paths.iter().map(AsRef::as_ref);
        let (mut sources, mut lister) = (Self::default(), Lister::new(options, paths.clone())?);
        for path in paths {
            if path == Path::new("-") {
                sources.push(None, None);
            } else if path.is_dir() {
                let directory = Arc::<Path>::from(path);
                for file in lister.files_in(path)? {
                    sources.push(Some(file), Some(directory.clone()));
                }
            } else {
                sources.push(Some(path.into()), None);
            }
        }
        Ok(sources)
    }

    fn push(&mut self, path: Option<PathBuf>, directory: Option<Arc<Path>>) {
        self.list.push(Source { path, directory, finding: None, progress: None, encoding: None });
    }

    /// Has `report` called, on any thread, with the size of each read before decompression.
    #[must_use]
    pub fn on_progress(mut self, report: impl Fn(u64) + Send + Sync + 'static) -> Self {
        let progress = Progress(Arc::new(report));
        self.list.iter_mut().for_each(|source| source.progress = Some(progress.clone()));
        self
    }

    /// Names the encoding of every input, as [`Input::with_encoding`] does for one.
    pub fn with_encoding(mut self, label: &str) -> Result<Self> {
        let encoding = Encoding::named(label)?;
        self.list.iter_mut().for_each(|source| source.encoding = Some(encoding));
        Ok(self)
    }

    /// Splits the files below `directory` by the entry of it that each is, or lies in. Hidden
    /// entries are left out.
    pub fn by_entry_of(&self, directory: &Path) -> Vec<Self> {
        fn entry<'a>(source: &'a Source, directory: &Path) -> Option<Component<'a>> {
            source.path.as_deref()?.strip_prefix(directory).ok()?.components().next()
        }
        let entries = self.list.chunk_by(|a, b| entry(a, directory) == entry(b, directory));
        let is_hidden = |name: Component<'_>| name.as_os_str().as_encoded_bytes().starts_with(b".");
        let shown = entries.filter(|list| !entry(&list[0], directory).is_some_and(is_hidden));
        let in_entry = |source: &Source| {
            let entry = entry(source, directory).map(|name| directory.join(name));
            let below = entry.filter(|entry| source.path.as_ref() != Some(entry)).map(Arc::from);
            Source { directory: below.or_else(|| source.directory.clone()), ..source.clone() }
        };
        shown.map(|list| Self { list: list.iter().map(in_entry).collect() }).collect()
    }

    /// The path of each input; `None` for standard input.
    pub fn paths(&self) -> impl ExactSizeIterator<Item = Option<&Path>> {
        self.list.iter().map(|source| source.path.as_deref())
    }

    /// The bytes that the inputs take on disk; `None` if any is a pipe or cannot be found.
    pub fn size(&self) -> Option<u64> {
        let size = |path: Option<&Path>| {
            Some(path?.metadata().ok().filter(|metadata| metadata.is_file())?.len())
        };
        self.paths().map(size).sum()
    }

    /// Opens each input in turn and gives it to `read`, with `notes`.
    pub fn for_each(
        &self,
        notes: &mut Notes,
        mut read: impl FnMut(Input<'_>, &mut Notes) -> Result<()>,
    ) -> Result<()> {
        self.read_or_skip_each(notes, |source, notes| read(source.open()?, notes))
    }

    /// Gives each source to `read`. A file of a directory that it does not recognise is skipped with
    /// a warning, but that is an error if nothing else could be read.
    pub(crate) fn read_or_skip_each(
        &self,
        notes: &mut Notes,
        mut read: impl FnMut(&Source, &mut Notes) -> Result<()>,
    ) -> Result<()> {
        let mut first_skipped = None;
        let mut has_read_any = false;
        for source in &self.list {
            match read(source, notes) {
                Ok(()) => has_read_any = true,
                Err(error) if source.may_skip(&error) => {
                    if !source.is_hidden() || matches!(error.kind(), ErrorKind::Malformed(_)) {
                        let message = format_args!("skipped: {}", error.kind());
                        notes.warn_of_file(WarningKind::SkippedFile, &source.name(), message);
                    }
                    first_skipped.get_or_insert(error.in_file(source.name()));
                }
                Err(error) => return Err(error.in_file(source.name())),
            }
        }
        first_skipped.filter(|_| !has_read_any).map_or(Ok(()), Err)
    }
}

impl Source {
    pub fn open(&self) -> Result<Input<'static>> {
        if let Some(Finding::NoProfile(cause)) = &self.finding {
            return Err(ErrorKind::Unrecognised(cause.clone()).into());
        }
        let progress = self.progress.clone();
        let mut input = match &self.path {
            Some(path) => {
                let file = File::open(path).map_err(|error| self.cannot_open(path, error))?;
                Input::from_file(file, progress)?
            }
            None => Input::from_stdin(progress)?,
        };
        input.source.named_encoding = self.encoding;
        if let Some(Finding::Format(_, wrapping)) = &self.finding {
            input.set_wrapping(wrapping.clone());
        }
        Ok(input.named(self.name()))
    }

    /// A link to nothing is no profile. A file that is there may be one, as after `sudo perf record`,
    /// so a sum without it could be wrong.
    fn cannot_open(&self, path: &Path, error: io::Error) -> Error {
        if self.directory.is_none() {
            return error.into();
        }
        if self.is_hidden() || (path.is_symlink() && !path.exists()) {
            return Error::from(error).into_no_profile();
        }
        let cause = format!("{error}; make it readable, or name the files to read");
        io::Error::new(error.kind(), cause).into()
    }

    /// What detection has set an input to take off its lines.
    pub fn wrapping_of(input: &Input<'_>) -> Option<Wrapping> {
        input.source.wrapping.clone()
    }

    pub fn with_finding(&self, finding: Finding) -> Self {
        Self { finding: Some(finding), ..self.clone() }
    }

    /// For reading it again, after the progress display has gone.
    pub fn without_progress(&self) -> Self {
        Self { progress: None, ..self.clone() }
    }

    pub fn may_skip(&self, error: &Error) -> bool {
        self.directory.is_some() && error.is_no_profile()
    }

    /// Such as `.DS_Store` or an editor's lock. Unless a format knows it, it needs no warning.
    pub fn is_hidden(&self) -> bool {
        let name = self.path.as_deref().and_then(Path::file_name);
        name.is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    }

    pub fn name(&self) -> String {
        self.path.as_ref().map_or("stdin".into(), |path| path.display().to_string())
    }
}
