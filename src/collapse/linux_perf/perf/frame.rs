//! Frame lines: `ADDRESS SYMBOL (MODULE)`.

use crate::collapse::linux_perf::names::Frame;
use crate::model::UNKNOWN;
use crate::names::symbol;
use crate::scan::bytes::{first_word, is_hex};

pub(super) fn starts_with_address(text: &[u8]) -> bool {
    split_address(text).is_some()
}

/// Without a tab it is a frame all the same if it has a module: a copy loses tabs.
pub(super) fn is_frame_line(line: &[u8]) -> bool {
    is_tabbed(line) || Frame::split(line).is_some_and(|frame| frame.module.is_some())
}

pub(super) fn is_tabbed(line: &[u8]) -> bool {
    line.starts_with(b"\t") && starts_with_address(line)
}

#[inline]
fn split_address(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (address, rest) = first_word(text.strip_prefix(b"\t").unwrap_or(text));
    is_hex(address).then_some((address, rest))
}

impl<'a> Frame<'a> {
    #[inline]
    pub fn split(text: &'a [u8]) -> Option<Self> {
        let (address, rest) = split_address(text.trim_ascii_end())?;
        let (symbol, module) = match symbol::opening_bracket(rest, b'(', b')') {
            Some(at) if matches!(rest[..at], [.., b' ' | b'\t']) => {
                // `-F +dsoff` adds an offset.
                let module = symbol::split_offset(&rest[at + 1..rest.len() - 1]).0;
                (&rest[..at], Some(module.strip_suffix(b" (deleted)").unwrap_or(module)))
            }
            _ => (rest, None),
        };
        let symbol = match (symbol.trim_ascii(), module) {
            ([], Some(_)) => b" ",
            ([], None) => UNKNOWN.as_bytes(),
            (symbol, _) => symbol::split_offset(symbol).0,
        };
        Some(Self { address, symbol, module })
    }
}
