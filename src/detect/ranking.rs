//! Settles rival claims, so that no format needs to know another.
//!
//! `Certain` beats `Plausible`, and among equals the earlier format wins. A format without a
//! signature also yields to data that is plainly something else.

use std::sync::{Arc, LazyLock};

use super::{near_miss, registry};
use crate::engine::{Format, Property, Request, Verdict};
use crate::input::Head;

#[derive(Clone, Copy)]
pub(super) struct Claim<'a> {
    pub format: &'a dyn Format,
    /// `Plausible` or `Certain`.
    pub verdict: Verdict,
}

pub(super) fn verdict_of(format: &(impl Format + ?Sized), head: &Head<'_>) -> Verdict {
    let verdict = format.sniff(head);
    let yields = matches!(verdict, Verdict::Plausible | Verdict::Certain)
        && registry::is_one_with(&[format.name()], Property::HasNoSignature)
        && near_miss::is_other_data(head);
    if yields { Verdict::from_signature(false, head) } else { verdict }
}

pub(super) fn strongest_claim<'a>(
    formats: impl Iterator<Item = &'a dyn Format>,
    head: &Head<'_>,
) -> Option<Claim<'a>> {
    let mut plausible = None;
    for format in formats {
        match verdict_of(format, head) {
            verdict @ Verdict::Certain => return Some(Claim { format, verdict }),
            verdict @ Verdict::Plausible => {
                plausible = plausible.or(Some(Claim { format, verdict }))
            }
            Verdict::No | Verdict::NeedMore => {}
        }
    }
    plausible
}

/// The built-in format, other than `own`, that claims some text which a parser passed over.
pub(super) fn other_profile_in(text: &[u8], own: &str) -> Option<&'static str> {
    static FORMATS: LazyLock<Vec<Arc<dyn Format>>> = LazyLock::new(|| {
        let request = Request::default();
        registry::formats().iter().map(|info| (info.build)(&request)).collect()
    });
    // Chatter often ends in a number, but seldom has the `;` of a stack too.
    let is_rival = |format: &&dyn Format| {
        format.name() != own
            && (text.contains(&b';')
                || !registry::is_one_with(&[format.name()], Property::HasNoSignature))
    };
    let claim =
        strongest_claim(FORMATS.iter().map(Arc::as_ref).filter(is_rival), &Head::new(text, true))?;
    Some(claim.format.name())
}
