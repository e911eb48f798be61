//! Names in CSV output.

use std::borrow::Cow;

/// Quotes as RFC 4180 does, and keeps a spreadsheet from running the name as a formula.
pub(super) fn text_field(name: &str) -> Cow<'_, str> {
    let mut field = Cow::Borrowed(name);
    if name.starts_with(['=', '+', '-', '@', '\t', '\r']) {
        field = format!("'{field}").into();
    }
    if name.contains([',', '"', '\r', '\n']) {
        field = format!("\"{}\"", field.replace('"', "\"\"")).into();
    }
    field
}
