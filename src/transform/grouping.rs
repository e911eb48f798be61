//! Makes a frame stand for its line, its file or its module.

use crate::diagnostics::{ErrorKind, Result};
use crate::model::{Frame, FrameKind, FrameTable, GroupBy, Occurrences};

pub(super) fn check(group_by: GroupBy, stacks: &Occurrences) -> Result<()> {
    match group_by.part() {
        Some(part) if !stacks.is_empty() && !stacks.frames.iter().any(|frame| frame.has(part)) => {
            let cause =
                format!("the profile has no {part}; read it with `group_by` in its options");
            Err(ErrorKind::MissingPart(cause).into())
        }
        _ => Ok(()),
    }
}

/// The label in `new` of a frame's group, unless it lacks the part.
pub(super) fn regroup(
    group_by: GroupBy,
    frame: Frame<'_>,
    new: &mut FrameTable,
) -> Result<Option<u32>> {
    let located;
    // A file or a module is not inlined, though some of its code may be.
    let kind = if frame.kind == FrameKind::Inlined { FrameKind::Code } else { frame.kind };
    let group = match (group_by, frame.module, frame.file, frame.line) {
        (GroupBy::Line, _, Some(file), Some(line)) => {
            let source = format!(" ({file}:{line})");
            // py-spy's names have it already.
            located =
                [frame.name, if frame.name.contains(&source) { "" } else { &source }].concat();
            Frame { name: &located, ..frame }
        }
        (GroupBy::File, module, Some(file), _) => {
            Frame { module, file: Some(file), kind, ..Frame::named(file) }
        }
        (GroupBy::Module, Some(module), ..) => {
            // Go's and Java's modules are named with slashes too, but only a path starts with one.
            let base = module.strip_prefix('/').and_then(|path| path.rsplit('/').next());
            Frame { module: Some(module), kind, ..Frame::named(base.unwrap_or(module)) }
        }
        _ => return Ok(None),
    };
    new.intern_parts(group.name.as_bytes(), &group.into()).map(Some)
}
