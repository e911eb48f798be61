//! What the readers and the writers of a format must agree on.

#[cfg(feature = "json")]
pub(crate) const SPEEDSCOPE_SCHEMA: &str = "https://www.speedscope.app/file-format-schema.json";

/// A frame without a name reads as `[unknown]`, but folded text can have one whose name really is
/// empty. That is written with this as its source file, so that it reads back as it was.
pub(crate) const EMPTY_NAME_FILE: &str = "(empty frame name)";

/// For a unit of time, as pprof and speedscope spell it.
pub(crate) fn nanoseconds_per(unit: &[u8]) -> Option<i64> {
    match unit {
        b"nanoseconds" => Some(1),
        b"microseconds" => Some(1000),
        b"milliseconds" => Some(1_000_000),
        b"seconds" => Some(1_000_000_000),
        _ => None,
    }
}
