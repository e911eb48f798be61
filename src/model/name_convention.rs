//! The parts that folded text writes into a name, by the habits of the tools that write it.
//!
//! This is the grammar of the folded format. It is also all there is to go on for a map that was
//! filled with names alone.

use super::frame::{Frame, FrameKind};

const MARKS: [(&str, FrameKind); 3] =
    [("_[k]", FrameKind::Kernel), ("_[j]", FrameKind::Jit), ("_[i]", FrameKind::Inlined)];

/// Splits py-spy's `function (file:line)`.
fn split_source(name: &str) -> Option<(&str, &str, u32)> {
    let (before, line) = name.strip_suffix(')')?.rsplit_once(':')?;
    let (function, file) = before.split_once(" (")?;
    Some((function, file, line.parse().ok()?))
}

impl<'a> Frame<'a> {
    /// Reads ``module`function``, a mark such as `_[k]`, and `function (file:line)`.
    pub(crate) fn from_folded_name(name: &'a str) -> Self {
        let mut frame = Self::named(name);
        frame.kind = match name {
            "[gc]" | "(garbage collector)" => FrameKind::Collector,
            "[idle]" | "(idle)" => FrameKind::Idle,
            "[unknown]" | "[hidden]" => FrameKind::Placeholder,
            _ => FrameKind::Code,
        };
        if let Some(marked) =
            MARKS.iter().find_map(|&(mark, kind)| Some((name.strip_suffix(mark)?, kind)))
        {
            (frame.function, frame.kind) = marked;
        }
        if let Some((function, file, line)) = split_source(frame.function) {
            (frame.function, frame.file, frame.line) =
                (function, Some(file), Some(line).filter(|&line| line > 0));
        }
        // In .NET's List`1, a digit follows the backquote; DTrace writes app`0x1f for an address.
        if let Some((module, function)) = frame.function.split_once('`')
            && !function.starts_with(|first| matches!(first, '1'..='9'))
        {
            (frame.module, frame.function) = (Some(module).filter(|it| !it.is_empty()), function);
        }
        frame
    }
}
