//! Refuses a request for a part that a format never has, before a long read.

use super::registry;
use crate::diagnostics::{ErrorKind, Result, quote};
use crate::engine::Request;

pub(super) fn check_format(format: &str, request: &Request) -> Result<()> {
    let Some(info) = registry::find(format) else { return Ok(()) };
    let Some(part) = request.parts().find(|part| !info.parts.contains(part)) else { return Ok(()) };
    let others = registry::formats().iter().filter(|info| info.parts.contains(&part));
    let others = quote::list(others.map(|info| info.name));
    let cause = format!("{format} input has no {part}; record a format that has them: {others}");
    Err(ErrorKind::MissingPart(cause).into())
}
