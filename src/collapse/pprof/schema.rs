//! The parts of pprof's `profile.proto` that folding needs. An `i64` that names something is an
//! index into the string table.

use prost::Message;

use crate::diagnostics::{Error, Result};

/// The field of a profile that holds a [`Sample`]. Samples are read and written one at a time.
pub(crate) const SAMPLE_FIELD: u64 = 2;
pub(crate) const LENGTH_DELIMITED: u64 = 2;

/// A profile without its samples.
#[derive(Message)]
pub(crate) struct Tables {
    #[prost(message, repeated, tag = "1")]
    pub sample_types: Vec<ValueType>,
    #[prost(message, repeated, tag = "3")]
    pub mappings: Vec<Mapping>,
    #[prost(message, repeated, tag = "4")]
    pub locations: Vec<Location>,
    #[prost(message, repeated, tag = "5")]
    pub functions: Vec<Function>,
    /// Bytes, because a `String` would refuse invalid UTF-8.
    #[prost(bytes = "vec", repeated, tag = "6")]
    pub strings: Vec<Vec<u8>>,
    #[prost(int64, tag = "7")]
    pub drop_frames: i64,
    #[prost(int64, tag = "8")]
    pub keep_frames: i64,
    #[prost(int64, tag = "9")]
    pub time_nanos: i64,
    #[prost(int64, tag = "10")]
    pub duration_nanos: i64,
    #[prost(message, optional, tag = "11")]
    pub period_type: Option<ValueType>,
    #[prost(int64, tag = "12")]
    pub period: i64,
    #[prost(int64, tag = "14")]
    pub default_sample_type: i64,
}

#[derive(Message)]
pub(crate) struct ValueType {
    #[prost(int64, tag = "1")]
    pub name: i64,
    #[prost(int64, tag = "2")]
    pub unit: i64,
}

#[derive(Message)]
pub(crate) struct Sample {
    /// Leaf first.
    #[prost(uint64, repeated, tag = "1")]
    pub location_ids: Vec<u64>,
    #[prost(int64, repeated, tag = "2")]
    pub values: Vec<i64>,
}

/// The rest of a sample, which is decoded only for splitting.
#[derive(Message)]
pub(crate) struct SampleLabels {
    #[prost(message, repeated, tag = "3")]
    pub labels: Vec<Label>,
}

/// It has a text, or else a number.
#[derive(Message)]
pub(crate) struct Label {
    #[prost(int64, tag = "1")]
    pub key: i64,
    #[prost(int64, tag = "2")]
    pub text: i64,
    #[prost(int64, tag = "3")]
    pub number: i64,
}

#[derive(Message)]
pub(crate) struct Mapping {
    #[prost(uint64, tag = "1")]
    pub id: u64,
    #[prost(int64, tag = "5")]
    pub filename: i64,
    /// Without this, pprof looks for the binary in order to find symbols.
    #[prost(bool, tag = "7")]
    pub has_functions: bool,
}

#[derive(Message)]
pub(crate) struct Location {
    #[prost(uint64, tag = "1")]
    pub id: u64,
    #[prost(uint64, tag = "2")]
    pub mapping_id: u64,
    /// Innermost inlined call first.
    #[prost(message, repeated, tag = "4")]
    pub lines: Vec<Line>,
}

#[derive(Message)]
pub(crate) struct Line {
    #[prost(uint64, tag = "1")]
    pub function_id: u64,
    #[prost(int64, tag = "2")]
    pub line: i64,
}

#[derive(Message)]
pub(crate) struct Function {
    #[prost(uint64, tag = "1")]
    pub id: u64,
    #[prost(int64, tag = "2")]
    pub name: i64,
    #[prost(int64, tag = "3")]
    pub system_name: i64,
    #[prost(int64, tag = "4")]
    pub filename: i64,
}

pub(super) fn missing(what: &str, id: impl std::fmt::Display) -> Error {
    Error::malformed(format_args!("the profile refers to {what} {id}, which is missing"))
}

impl Tables {
    pub(super) fn string(&self, index: i64) -> Result<&[u8]> {
        let found = usize::try_from(index).ok().and_then(|index| self.strings.get(index));
        found.map(Vec::as_slice).ok_or_else(|| missing("string", index))
    }
}
