//! Java Flight Recorder's chunks, their metadata and their pools of constants.

pub(crate) mod chunks;
pub(crate) mod constants;
pub(crate) mod contents;
pub(crate) mod cursor;
mod fields;
pub(crate) mod schema;
pub(crate) mod value;
