//! The files, directories and standard input that one run reads.

use std::fs::File;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::decode::Encoding;
use super::listing::{Lister, SourceOptions};
use super::plain_file::Progress;
use crate::diagnostics::{Error, ErrorKind, Notes, Result, WarningKind};
use crate::input::Input;

/// A list of inputs. A directory stands for its files in name order, and `-` for standard input.
///
/// A file that was named must be a profile; one that was only found in a directory is skipped
/// with a warning if it is not, or cannot be opened. A file that several links lead to counts once.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub(crate) list: Vec<Source>,
}

#[derive(Clone, Debug)]
pub(crate) struct Source {
    /// `None` for standard input.
    pub path: Option<PathBuf>,
    pub is_in_directory: bool,
    progress: Option<Progress>,
    encoding: Option<Encoding>,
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
                sources.push(None, false);
            } else if path.is_dir() {
                lister.files_in(path)?.into_iter().for_each(|file| sources.push(Some(file), true));
            } else {
                sources.push(Some(path.into()), false);
            }
        }
        Ok(sources)
    }

    fn push(&mut self, path: Option<PathBuf>, is_in_directory: bool) {
        self.list.push(Source { path, is_in_directory, progress: None, encoding: None });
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
        shown.map(|list| Self { list: list.to_vec() }).collect()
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
        let progress = self.progress.clone();
        let mut input = match &self.path {
            Some(path) => {
                let file =
                    File::open(path).map_err(|error| Error::from(error).into_no_profile())?;
                Input::from_file(file, progress)?
            }
            None => Input::from_stdin(progress)?,
        };
        input.source.named_encoding = self.encoding;
        Ok(input.named(self.name()))
    }

    /// For reading it again, after the progress display has gone.
    pub fn without_progress(&self) -> Self {
        Self { progress: None, ..self.clone() }
    }

    pub fn may_skip(&self, error: &Error) -> bool {
        self.is_in_directory && error.is_no_profile()
    }

    /// Such as `.DS_Store` or an editor's lock. Unless a format knows it, it needs no warning.
    fn is_hidden(&self) -> bool {
        let name = self.path.as_deref().and_then(Path::file_name);
        name.is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    }

    pub fn name(&self) -> String {
        self.path.as_ref().map_or("stdin".into(), |path| path.display().to_string())
    }
}
