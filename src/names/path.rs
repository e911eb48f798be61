//! Paths, alone or amid the other text of a name.

use std::borrow::Cow;

pub(crate) const SEPARATORS: [char; 2] = ['/', '\\'];

/// The last component.
pub(crate) fn file_name(path: &str) -> &str {
    let start = memchr::memrchr2(b'/', b'\\', path.as_bytes()).map_or(0, |at| at + 1);
    if start < path.len() { &path[start..] } else { path }
}

/// The ends of a path, from its last component to the whole.
pub(crate) fn suffixes(path: &str) -> impl Iterator<Item = &str> {
    let starts = path.trim_end_matches(SEPARATORS).rmatch_indices(SEPARATORS).map(|it| it.0 + 1);
    starts.chain([0]).map(|start| &path[start..])
}

/// Where the last component of `text` starts. The first of a path ends the words before it.
fn start_of_component(text: &str) -> usize {
    let start = text.rfind(|c| "/\\([<\"'`=,:".contains(c)).map_or(0, |at| at + 1);
    let is_inner =
        text[..start].ends_with(SEPARATORS) && !text.ends_with(" .") && !text.ends_with(" ..");
    if is_inner { start } else { text[start..].rfind(' ').map_or(start, |at| start + at + 1) }
}

/// Resolves each `.` and `..` by the text alone. Those that a path starts by climbing stay.
pub(crate) fn without_dots(text: &str) -> Cow<'_, str> {
    if !memchr::memchr2_iter(b'/', b'\\', text.as_bytes()).any(|at| text[..at].ends_with('.')) {
        return text.into();
    }
    // With the start of each component that a `..` may remove.
    let (mut resolved, mut open) = (String::new(), Vec::new());
    for piece in text.split_inclusive(SEPARATORS) {
        let Some(body) = piece.strip_suffix(SEPARATORS) else {
            resolved += piece;
            break;
        };
        let from = resolved.len();
        resolved += body;
        let separator = from.saturating_sub(1);
        let start = separator + start_of_component(&resolved[separator..]);
        if start > from {
            open.clear();
        }
        match &resolved[start..] {
            "." => resolved.truncate(start),
            ".." if !open.is_empty() => resolved.truncate(open.pop().unwrap_or(start)),
            component => {
                open.extend((!matches!(component, "" | "..")).then_some(start));
                resolved += &piece[body.len()..];
            }
        }
    }
    if resolved.is_empty() { text.into() } else { resolved.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dots_are_resolved_within_each_path() {
        for (text, expected) in [
            ("Source /p/a/../inc/./h.h", "Source /p/inc/h.h"),
            ("Source a/../h.h", "Source h.h"),
            ("Source ./h.h", "Source h.h"),
            ("Source ../../a/b/../../h.h", "Source ../../h.h"),
            ("/p/my dir/../é/h.h", "/p/é/h.h"),
            (r"C:\p\a\..\h.h", r"C:\p\h.h"),
            ("cp /a/b ../c/../d", "cp /a/b ../d"),
            ("Data.Ratio../", "Data.Ratio../"),
            ("./", "./"),
        ] {
            assert_eq!(without_dots(text), expected);
        }
    }
}
