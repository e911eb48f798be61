//! How a Python function is shown.

use crate::model::Parts;
use crate::names::path::file_name;

/// Code without a name of its own, such as `<module>` or `<lambda>`, is named after its place.
pub(super) fn name_of(function: &str, file: &str, line: u32) -> String {
    match function {
        _ if !function.starts_with('<') || line == 0 => function.into(),
        "<module>" => {
            let package =
                file.strip_suffix("__init__.py").and_then(|it| it.strip_suffix(['/', '\\']));
            format!("<module {}>", file_name(package.unwrap_or(file)))
        }
        _ => format!("{} {}:{line}>", function.trim_end_matches('>'), file_name(file)),
    }
}

/// For a function that starts at `line`, which is 0 if it is built in.
pub(super) fn parts_of(file: &str, line: u32) -> Parts<'_> {
    Parts {
        file: if line > 0 { file.as_bytes() } else { b"" },
        line,
        start: Some([line, 0]),
        ..Parts::default()
    }
}
