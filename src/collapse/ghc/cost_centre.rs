//! A cost centre as a frame.

use crate::diagnostics::Result;
use crate::engine::Stacks;
use crate::model::{FrameKind, NameId, Parts};
use crate::scan::bytes::{join, rsplit_once};
use crate::scan::number::line_number;

/// The file and first line of `A.hs:3:1-20` or `A.hs:(3,1)-(5,9)`. `<built-in>` has neither.
fn split_source(source: &[u8]) -> Option<(&[u8], u32)> {
    match rsplit_once(source.trim_ascii(), b':')? {
        (file, [b'(', span @ ..]) => {
            Some((file, line_number(span.split(|&byte| byte == b',').next()?)))
        }
        (before_columns, _) => {
            rsplit_once(before_columns, b':').map(|(file, line)| (file, line_number(line)))
        }
    }
}

/// Interns `Module.label`.
#[inline(always)]
pub(crate) fn intern(
    [module, label, source]: [&[u8]; 3],
    scratch: &mut Vec<u8>,
    stacks: &mut Stacks,
) -> Result<NameId> {
    stacks.intern_with(join(module, b'.', label, scratch), || {
        let (file, line) = split_source(source).unwrap_or_default();
        let kind = match (module, label) {
            (b"GC", b"GC") => FrameKind::Collector,
            (b"IDLE", b"IDLE") => FrameKind::Idle,
            _ => FrameKind::Code,
        };
        Parts { function: label, module, file, line, kind, ..Parts::default() }
    })
}
