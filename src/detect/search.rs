//! Finds an input's format, and what must be taken off its lines for that format to read it.

use super::ranking::{Claim, strongest_claim};
use super::{binary, near_miss, registry, unread};
use crate::diagnostics::{Error, ErrorKind, Result, limits};
use crate::engine::{Format, Property, Verdict};
use crate::input::{Input, Wrapping};

/// Nearly every profile shows its format this early, so a huge file costs no more than a small one.
const FIRST_HEAD_BYTES: usize = 16 << 10;

fn is_certain(claim: Option<Claim<'_>>) -> bool {
    claim.is_some_and(|claim| claim.verdict == Verdict::Certain)
}

/// Looks further if the first bytes leave doubt.
fn claim<'a>(formats: &[&'a dyn Format], input: &mut Input<'_>) -> Result<Option<Claim<'a>>> {
    let head = input.head(FIRST_HEAD_BYTES)?;
    let early = strongest_claim(formats.iter().copied(), &head);
    if is_certain(early) || !head.can_grow() {
        return Ok(early);
    }
    Ok(strongest_claim(formats.iter().copied(), &input.head(limits::HEAD_BYTES)?).or(early))
}

/// Leaves the input set to take off a wrapping, if a format claims it as strongly without that.
pub(super) fn claim_and_unwrap<'a>(
    formats: &[&'a dyn Format],
    input: &mut Input<'_>,
) -> Result<Option<&'a dyn Format>> {
    input.set_wrapping(None);
    let as_it_is = claim(formats, input)?;
    let head = input.head(FIRST_HEAD_BYTES)?;
    let pads = is_certain(as_it_is)
        && as_it_is
            .is_some_and(|it| registry::is_one_with(&[it.format.name()], Property::PadsItsLines));
    // Text that nothing claims may be indented between lines of prose. That is the last guess, since
    // a tree's own indentation looks the same.
    let guesses = [
        Wrapping::of(head.text(), false).filter(|it| !pads || !it.could_be_padding(head.text())),
        as_it_is.is_none().then(|| Wrapping::of(head.text(), true)).flatten(),
    ];
    for wrapping in guesses.into_iter().flatten() {
        input.set_wrapping(Some(wrapping));
        let unwrapped = claim(formats, input)?;
        if let Some(claim) = unwrapped.filter(|_| is_certain(unwrapped) || !is_certain(as_it_is)) {
            return Ok(Some(claim.format));
        }
    }
    input.set_wrapping(None);
    Ok(as_it_is.map(|claim| claim.format))
}

pub(super) fn detect<'a>(
    formats: &[&'a dyn Format],
    input: &mut Input<'_>,
) -> Result<&'a dyn Format> {
    let head = input.head(FIRST_HEAD_BYTES)?;
    if let Some(what) = unread::by_magic(&head) {
        return Err(ErrorKind::Unrecognised(what).into());
    }
    if binary::is_binary(&head) {
        let formats = formats.iter().copied().filter(|&it| binary::may_claim(it, &head));
        let claim = claim(&Vec::from_iter(formats), input)?;
        return claim.map(|it| it.format).ok_or_else(|| unclaimed(input, FIRST_HEAD_BYTES));
    }
    let format = claim_and_unwrap(formats, input)?;
    // Many lines end in a number, but few that are not stacks have a `;` too.
    let head = input.head(if format.is_none() { limits::HEAD_BYTES } else { FIRST_HEAD_BYTES })?;
    let is_in_doubt = format.is_none_or(|it| {
        registry::is_one_with(&[it.name()], Property::HasNoSignature)
            && !head.text().contains(&b';')
    });
    if is_in_doubt && let Some(what) = unread::by_text(&head) {
        return Err(ErrorKind::Unrecognised(what).into());
    }
    format.ok_or_else(|| unclaimed(input, limits::HEAD_BYTES))
}

fn unclaimed(input: &mut Input<'_>, length: usize) -> Error {
    if input.was_cut() {
        return Error::malformed("the compressed stream is truncated near its start");
    }
    input.head(length).map_or_else(|error| error, |head| near_miss::unrecognised(&head))
}
