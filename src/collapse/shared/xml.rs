//! Detection of the XML formats.

use crate::engine::Verdict;
use crate::input::Head;
use crate::scan::xml::has_root;

/// Knows a format by its first element.
pub(crate) fn sniff_root(head: &Head<'_>, names: &[&str]) -> Verdict {
    match has_root(head.text(), names) {
        Some(false) => Verdict::No,
        found => Verdict::from_signature(found.is_some(), head),
    }
}
