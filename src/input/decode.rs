//! Turns bytes into UTF-8.

use std::io::Read;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::diagnostics::{ErrorKind, Result};

/// The bytes that [`Encoding::choose`] needs.
pub(super) const PROBE_BYTES: usize = 3;

#[derive(Clone, Copy, Debug)]
pub(super) struct Encoding(&'static encoding_rs::Encoding);

impl Encoding {
    pub fn named(label: &str) -> Result<Self> {
        let unknown = || {
            ErrorKind::InvalidOption(format!(
                "there is no encoding {label:?}; labels are like windows-1252, shift_jis or utf-16le"
            ))
        };
        let encoding = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
        Ok(encoding.map(Self).ok_or_else(unknown)?)
    }

    /// A byte-order mark decides, then the user's word. Otherwise it is UTF-8.
    pub fn choose(start: &[u8], named: Option<Self>) -> Self {
        let marked = encoding_rs::Encoding::for_bom(start).map(|(marked, _)| Self(marked));
        marked.or(named).unwrap_or(Self(UTF_8))
    }

    pub fn is_utf8(self) -> bool {
        self.0 == UTF_8
    }

    pub fn is_utf16(self) -> bool {
        self.0 == UTF_16LE || self.0 == UTF_16BE
    }

    pub fn name(self) -> &'static str {
        self.0.name()
    }

    /// What is not valid in this encoding becomes U+FFFD.
    pub fn decode(self, bytes: impl Read) -> impl Read {
        DecodeReaderBytesBuilder::new().encoding(Some(self.0)).build(bytes)
    }
}
