//! Settles rival claims, so that no format needs to know another.
//!
//! `Certain` beats `Plausible`, and among equals the earlier format wins. A format without a
//! signature also yields to data that is plainly something else.

use super::{near_miss, registry};
use crate::engine::{Format, Trait, Verdict};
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
        && registry::is_one_with(&[format.name()], Trait::HasNoSignature)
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
