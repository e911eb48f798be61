//! What an empty input means. Nothing else decides it.

use super::registry;
use crate::diagnostics::{Error, ErrorKind, Notes, Result};
use crate::engine::Property;

pub(super) fn error() -> Error {
    ErrorKind::Unrecognised("the input is empty".into()).into()
}

/// Refuses a run that read no byte at all, unless that is valid in its format.
pub(super) fn refuse(notes: &Notes) -> Result<()> {
    let is_valid =
        notes.bytes_read > 0 || registry::is_one_with(&notes.formats, Property::MayBeEmpty);
    if is_valid { Ok(()) } else { Err(error()) }
}
