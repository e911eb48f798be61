//! A cost centre as a frame.

use crate::diagnostics::Result;
use crate::engine::Stacks;
use crate::model::{FrameKind, NameId, Parts, Start};
use crate::scan::bytes::{join, rsplit_once};
use crate::scan::number::line_number;

/// The file and start of `A.hs:3:1-20` or `A.hs:(3,1)-(5,9)`. `<built-in>` has neither.
fn split_source(source: &[u8]) -> Option<(&[u8], Start)> {
    match rsplit_once(source.trim_ascii(), b':')? {
        (file, [b'(', span @ ..]) => {
            let mut numbers = span.split(|byte| b",)".contains(byte)).map(line_number);
            Some((file, [numbers.next()?, numbers.next().unwrap_or(0)]))
        }
        (before_columns, columns) => {
            let column = line_number(columns.split(|&byte| byte == b'-').next()?);
            rsplit_once(before_columns, b':')
                .map(|(file, line)| (file, [line_number(line), column]))
        }
    }
}

#[inline(always)]
pub(crate) fn parts([module, label, source]: [&[u8]; 3]) -> Parts<'_> {
    let (file, start) = split_source(source).unzip();
    let (file, [line, _]) = (file.unwrap_or_default(), start.unwrap_or_default());
    let kind = match (module, label) {
        (b"GC", b"GC") => FrameKind::Collector,
        (b"IDLE", b"IDLE") => FrameKind::Idle,
        _ => FrameKind::Code,
    };
    Parts { function: label, module, file, line, kind, start, ..Parts::default() }
}

/// Interns `Module.label`.
#[inline(always)]
pub(crate) fn intern(
    texts @ [module, label, _]: [&[u8]; 3],
    scratch: &mut Vec<u8>,
    stacks: &mut Stacks,
) -> Result<NameId> {
    stacks.intern_with(join(module, b'.', label, scratch), || parts(texts))
}
