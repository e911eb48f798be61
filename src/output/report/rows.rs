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
    /// The name of the format to assume, without detection.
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
    let mut input = source.open()?;
    folder_for(Some(format)).detect(&mut input)?;
    Ok(input)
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
    sources.read_or_skip_each(&mut all, |source, all| {
        let mut input = source.open()?;
        let found = detect(needed, &folder, &mut input)?.name();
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

/// The input's format. If there is none, the error says which the report needs.
pub(super) fn detect<'f>(
    needed: &str,
    folder: &'f guess::Folder,
    input: &mut Input<'_>,
) -> Result<&'f dyn Format> {
    folder.detect(input).map_err(|error| match error.kind() {
        ErrorKind::Unrecognised(cause) => {
            ErrorKind::Unrecognised(format!("this report needs {needed} input; {cause}")).into()
        }
        _ => error,
    })
}
