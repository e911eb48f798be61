//! Turns bytes into UTF-8.

use std::io::Read;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::diagnostics::{ErrorKind, Result};

/// The bytes that [`Encoding::choose`] needs.
pub(super) const PROBE_BYTES: usize = 16;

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

    /// A byte-order mark decides, then the user's word. Otherwise it is UTF-8, unless the input
    /// starts with ASCII in UTF-16.
    pub fn choose(start: &[u8], named: Option<Self>) -> Self {
        let is_ascii_in = |order: fn([u8; 2]) -> u16| {
            let units = start.get(..PROBE_BYTES).map(|start| start.as_chunks().0);
            units.is_some_and(|units| units.iter().all(|&unit| matches!(order(unit), 9..=126)))
        };
        match (encoding_rs::Encoding::for_bom(start), named) {
            (Some((marked, _)), _) => Self(marked),
            (None, Some(named)) => named,
            _ if is_ascii_in(u16::from_le_bytes) => Self(UTF_16LE),
            _ if is_ascii_in(u16::from_be_bytes) => Self(UTF_16BE),
            _ => Self(UTF_8),
        }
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
