//! What an empty input means. Nothing else decides it.

use super::registry;
use crate::diagnostics::{Error, ErrorKind, Notes, Result};
use crate::engine::Trait;

pub(super) fn error() -> Error {
    ErrorKind::Unrecognised("the input is empty".into()).into()
}

/// A parser that fails on no bytes complains of a missing header, which hides the cause.
pub(super) fn explain(failure: Error, is_empty: bool) -> Error {
    if is_empty { error() } else { failure }
}

/// Refuses a run that read no byte at all, unless that is valid in its format.
pub(super) fn refuse(notes: &Notes) -> Result<()> {
    let is_valid = notes.bytes_read > 0 || registry::is_one_with(&notes.formats, Trait::MayBeEmpty);
    if is_valid { Ok(()) } else { Err(error()) }
}
