//! What the readers and the writers of a format must agree on.

#[cfg(feature = "json")]
pub(crate) const SPEEDSCOPE_SCHEMA: &str = "https://www.speedscope.app/file-format-schema.json";

/// A frame without a name reads as `[unknown]`, but folded text can have one whose name really is
/// empty. That is written with this as its source file, so that it reads back as it was.
pub(crate) const EMPTY_NAME_FILE: &str = "(empty frame name)";

/// For a unit of time, in any of the spellings that pprof takes.
pub(crate) fn nanoseconds_per(unit: &[u8]) -> Option<i64> {
    match &*String::from_utf8_lossy(unit).to_lowercase() {
        "ns" | "nanosecond" | "nanoseconds" => Some(1),
        "us" | "µs" | "μs" | "microsecond" | "microseconds" => Some(1000),
        "ms" | "millisecond" | "milliseconds" => Some(1_000_000),
        "s" | "sec" | "second" | "seconds" => Some(1_000_000_000),
        "minute" | "minutes" => Some(60_000_000_000),
        "hr" | "hrs" | "hour" | "hours" => Some(3_600_000_000_000),
        _ => None,
    }
}

/// For a unit of size. As in pprof, a kilobyte is 1024 bytes.
#[cfg(feature = "pprof")]
pub(crate) fn bytes_per(unit: &str) -> Option<i64> {
    match unit.to_lowercase().trim_end_matches('s') {
        "b" | "byte" => Some(1),
        "kb" | "kbyte" | "kilobyte" => Some(1 << 10),
        "mb" | "mbyte" | "megabyte" => Some(1 << 20),
        "gb" | "gbyte" | "gigabyte" => Some(1 << 30),
        "tb" | "tbyte" | "terabyte" => Some(1 << 40),
        _ => None,
    }
}
