//! What the reports on one format's rows share.

use crate::detect::guess;
use crate::diagnostics::{ErrorKind, Notes, Result};
use crate::engine::{Format, finish_input};
use crate::input::{Input, Source, Sources};
use crate::transform::{self, Transform};

/// How [`PassSummary`](super::PassSummary) and [`ScalaRuns`](super::ScalaRuns) read their inputs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RowOptions {
    /// The name of the format to assume. In a directory, it picks the files of that format.
    pub format: Option<String>,
    /// List only rows whose file, output directory, pass or phase matches one of these patterns.
    pub focus: Vec<String>,
    /// Leave out the rows that match one of these.
    pub ignore: Vec<String>,
    /// What [`ScalaRuns`](super::ScalaRuns) lists of each phase: `time` (the default), `cpu`, `user` or `alloc`.
    pub metric: Option<String>,
}

impl RowOptions {
    pub(super) fn filter(&self) -> Result<Transform> {
        let (focus, ignore) = (self.focus.clone(), self.ignore.clone());
        Transform::new(&transform::Options { focus, ignore, ..Default::default() })
    }
}

pub(super) fn folder_for(format: Option<&str>) -> guess::Folder {
    guess::Options { format: format.map(str::to_owned), ..Default::default() }.into()
}

/// Opens a file again, ready to give the text that `read_each` gave.
pub(super) fn reopen(source: &Source, format: &str) -> Result<Input<'static>> {
    Ok(folder_for(Some(format)).open(source)?.1)
}

/// Gives each input of the format `needed` to `read`.
pub(super) fn read_each(
    sources: &Sources,
    needed: &'static str,
    options: &RowOptions,
    mut read: impl FnMut(&Source, &mut Input<'_>, &mut Notes) -> Result<()>,
) -> Result<Notes> {
    let folder = folder_for(options.format.as_deref());
    let mut all = Notes::default();
    all.formats.push(needed);
    let sources = folder.choose(sources, &|format| format == needed)?;
    sources.read_or_skip_each(&mut all, |source, all| {
        let (format, mut input) = open(needed, &folder, source)?;
        let found = format.name();
        if found != needed {
            return Err(ErrorKind::WrongFormat { needed: needed.into(), found }.into());
        }
        let mut notes = Notes::default();
        finish_input(read(source, &mut input, &mut notes), &mut input, &mut notes)?;
        all.merge(notes);
        Ok(())
    })?;
    Ok(all)
}

/// An input and its format. If it has none, the error says which the report needs.
pub(super) fn open<'f>(
    needed: &str,
    folder: &'f guess::Folder,
    source: &Source,
) -> Result<(&'f dyn Format, Input<'static>)> {
    folder.open(source).map_err(|error| match error.kind() {
        ErrorKind::Unrecognised(cause) => {
            ErrorKind::Unrecognised(format!("this report needs {needed} input; {cause}")).into()
        }
        _ => error,
    })
}
