//! Looks for a signature in the XML or JSON that an input starts with.

use super::format::Verdict;
#[cfg(feature = "json")]
use crate::diagnostics::{Notes, Result};
use crate::input::Head;
#[cfg(feature = "json")]
use crate::input::{Input, json::Json};
use crate::scan::xml::has_root;
#[cfg(feature = "json")]
use crate::scan::{chatter::after_chatter, json::is_start};

/// Knows a format by its first element.
pub(crate) fn xml_root(head: &Head<'_>, names: &[&str]) -> Verdict {
    match has_root(head.text(), names) {
        Some(false) => Verdict::No,
        found => Verdict::from_signature(found.is_some(), head),
    }
}

/// Runs `is_signature` over a head's JSON. An error only means that it has not been found so far.
#[cfg(feature = "json")]
pub(crate) fn in_json(
    head: &Head<'_>,
    is_signature: impl FnOnce(&mut Json<'_, '_>) -> Result<bool>,
) -> Verdict {
    let look =
        |text: &[u8]| is_signature(&mut Json::new(&mut Input::new(text)?, &mut Notes::default())?);
    Verdict::from_signature(
        after_chatter(head.text(), is_start).is_some_and(|text| look(text).unwrap_or(false)),
        head,
    )
}

/// Makes a `No` into `Plausible` if a promising value ran past all that detection reads.
#[cfg(feature = "json")]
pub(crate) fn unless_cut_off(verdict: Verdict, was_promising: bool, head: &Head<'_>) -> Verdict {
    let is_cut_off = was_promising && !head.can_grow() && !head.is_whole_input();
    if verdict == Verdict::No && is_cut_off { Verdict::Plausible } else { verdict }
}
