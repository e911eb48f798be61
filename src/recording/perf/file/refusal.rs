//! Errors for what is not read here.

use crate::diagnostics::Error;

/// For a recording that perf itself may be able to read.
pub(crate) fn refusal(cause: impl std::fmt::Display) -> Error {
    Error::malformed(format!("{cause}; fold the output of `perf script -i FILE`"))
}

pub(super) fn second_recording() -> Error {
    Error::malformed("a second recording starts here; give each its own file")
}

pub(super) fn hardware_trace() -> Error {
    refusal("a hardware trace, such as Intel PT, is not supported")
}
