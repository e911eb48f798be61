//! The layer that every format reads through: sources, decompression and decoding, and then
//! access as lines, as blocks, as raw bytes, or as a file that can seek.

mod block;
mod broken_row;
mod decode;
mod decompress;
mod head;
#[cfg(feature = "json")]
pub(crate) mod json;
mod line;
mod listing;
mod open;
mod peek;
mod plain_file;
mod raw;
mod read_ahead;
mod reader;
mod scrub;
mod sources;
mod text;
mod tokens;
mod wrapping;

pub(crate) use block::Block;
pub(crate) use broken_row::RowJoiner;
pub use head::Head;
pub use line::Line;
pub use listing::SourceOptions;
pub(crate) use plain_file::PlainFile;
pub use reader::Input;
pub use sources::Sources;
pub(crate) use sources::{Finding, Source};
pub(crate) use wrapping::Wrapping;
