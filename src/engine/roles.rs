//! What the frames of a compiler's timings stand for. A format says so, and a report on a build needs no more.

use crate::model::Frame;

/// What one frame is. It may be several of these, or none.
#[derive(Clone, Copy, Default)]
pub(crate) struct Roles<'a> {
    /// A file, module or crate. It gets the time below it, except that of another inside it.
    pub unit: Option<&'a str>,
    /// The one file that the whole input is about.
    pub subject: Option<&'a str>,
    /// Only the outermost counts.
    pub phase: Option<&'a str>,
    pub header: Option<&'a str>,
    pub template: Option<&'a str>,
    /// It may be mangled.
    pub function: Option<&'a str>,
}

/// It gets a frame that was read with its lines, and the names of its callers, outermost first.
pub(crate) type RolesOf = for<'a> fn(&Frame<'a>, &[&'a str]) -> Roles<'a>;

impl<'a> Roles<'a> {
    pub fn unit(name: &'a str) -> Self {
        Self { unit: Some(name), ..Self::default() }
    }

    pub fn phase(name: &'a str) -> Self {
        Self { phase: Some(name), ..Self::default() }
    }

    /// For passes below a root that is named after their file or module, if that is known.
    pub fn of_pass<'b>(frame: &Frame<'b>, callers: &[&'b str]) -> Roles<'b> {
        let is_unit = callers.is_empty() && frame.file.or(frame.module) == Some(frame.name);
        if is_unit { Roles::unit(frame.name) } else { Roles::phase(frame.name) }
    }
}
