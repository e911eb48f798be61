//! The rename that makes two profiles meet, when their roots are, say, different output directories.

use crate::scan::bytes::common_suffix;
use crate::scan::pattern::literal;

/// How many bytes two paths share at their ends, from a separator on.
fn shared_end(a: &str, b: &str) -> usize {
    let shared = common_suffix(a.as_bytes(), b.as_bytes());
    let end = &a.as_bytes()[a.len() - shared..];
    end.iter().position(|byte| b"/\\".contains(byte)).map_or(0, |at| shared - at)
}

/// The roots of each side come heaviest first, and none is on both.
pub(super) fn aligning_rename(before: &[&str], after: &[&str]) -> Option<(String, String)> {
    let new = *after.first()?;
    let old = *before.iter().rev().max_by_key(|old| shared_end(old, new))?;
    let shared = shared_end(old, new);
    let [old_start, new_start] = [old, new].map(|root| &root[..root.len() - shared]);
    let is_one_of_many =
        after.len() > 1 && shared > 0 && !old_start.is_empty() && !new_start.is_empty();
    let (pattern, text) = if is_one_of_many {
        // The longer comes first, since it may start with the other.
        let mut starts = [old_start, new_start].map(literal);
        starts.sort_by_key(|start| std::cmp::Reverse(start.len()));
        let separator = &new[new_start.len()..][..1];
        (format!("^({}){}", starts.join("|"), literal(separator)), &old[..=old_start.len()])
    } else {
        (format!("^{}$", literal(new)), old)
    };
    Some((pattern, text.replace('$', "$$")))
}
