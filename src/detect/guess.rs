//! Detects the format, then reads with that format's folder.
//!
//! ```
//! use collapse_any::collapse::{guess, vtune};
//! use collapse_any::{Format, Input};
//!
//! // To give one format options of its own, add a folder for it.
//! let mut options = vtune::Options::default();
//! options.no_modules = true;
//! let mut folder = guess::Folder::default();
//! folder.add(vtune::Folder::from(options));
//!
//! let mut input = Input::new(&b"Function Stack,CPU Time:Self,Module\nmain,0.25,app\n"[..])?;
//! assert_eq!(folder.detect(&mut input)?.name(), "vtune");
//! let profile = folder.read(input)?;
//! assert_eq!(profile.stacks.iter().collect::<Vec<_>>(), [("main".to_owned(), 250_000_000)]);
//! # Ok::<(), collapse_any::Error>(())
//! ```

use std::fmt;
use std::sync::{Arc, Mutex};

use super::adapter::CollapseAsFormat;
use super::ranking::{self, strongest_claim};
use super::{empty, parts, registry, search};
use crate::collapse::Collapse;
use crate::diagnostics::{ErrorKind, Result};
use crate::engine::{Builder, Format, Request, Verdict};
use crate::input::{Finding, Head, Input, Source};
use crate::model::Profile;

pub use crate::engine::Request as Options;

/// Reads any of the built-in formats, and those added to it.
#[derive(Clone)]
pub struct Folder {
    pub(super) request: Request,
    formats: Vec<Arc<dyn Format>>,
}

impl Default for Folder {
    fn default() -> Self {
        Options::default().into()
    }
}

impl From<Request> for Folder {
    fn from(request: Request) -> Self {
        Self {
            formats: registry::formats().iter().map(|info| (info.build)(&request)).collect(),
            request,
        }
    }
}

impl fmt::Debug for Folder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let formats: Vec<_> = self.formats.iter().map(|format| format.name()).collect();
        f.debug_struct("Folder").field("request", &self.request).field("formats", &formats).finish()
    }
}

impl Folder {
    /// Adds a format, to be asked before the others; or replaces the one of the same name.
    /// A built-in folder reads with its own options. One that names no metric gets this folder's.
    pub fn add(&mut self, format: impl Format + 'static) -> &mut Self {
        match self.formats.iter_mut().find(|known| known.name() == format.name()) {
            Some(known) => *known = Arc::new(format),
            None => self.formats.insert(0, Arc::new(format)),
        }
        self
    }

    /// As [`add`](Self::add), for a type that has only [`Collapse`], such as a folder written for
    /// inferno. Its `is_applicable` and `collapse_into` get the input as clean text.
    pub fn add_collapse(
        &mut self,
        name: &'static str,
        folder: impl Collapse + Send + 'static,
    ) -> &mut Self {
        self.add(CollapseAsFormat { name, folder: Mutex::new(folder) })
    }

    /// The formats that this folder knows, in the order in which it asks them.
    pub fn formats(&self) -> impl Iterator<Item = &dyn Format> {
        self.formats.iter().map(Arc::as_ref)
    }

    /// Finds the format from the first MiB at most, and consumes none of `input`.
    pub fn detect(&self, input: &mut Input<'_>) -> Result<&dyn Format> {
        self.find_format(&self.request, input).map_err(|error| input.name_in(error))
    }

    /// Opens one of several inputs. What a look at its directory found is not sought again.
    pub(crate) fn open(&self, source: &Source) -> Result<(&dyn Format, Input<'static>)> {
        let mut input = source.open()?;
        let format = match source.finding {
            Some(Finding::Format(name, _)) => self.format_named(name)?,
            _ => self.detect(&mut input)?,
        };
        Ok((format, input))
    }

    /// Detects the format even if the options name one.
    pub(super) fn detect_among_all(&self, input: &mut Input<'_>) -> Result<&dyn Format> {
        search::detect(&Vec::from_iter(self.formats()), input)
    }

    fn find_format(&self, request: &Request, input: &mut Input<'_>) -> Result<&dyn Format> {
        self.check_flags()?;
        let Some(name) = &request.format else { return self.detect_among_all(input) };
        let format = self.format_named(name)?;
        search::claim_and_unwrap(&[format], input).map(|_| format)
    }

    fn format_named(&self, name: &str) -> Result<&dyn Format> {
        let unknown = || ErrorKind::InvalidOption(format!("there is no format {name:?}")).into();
        self.formats().find(|format| format.name() == name).ok_or_else(unknown)
    }

    pub(super) fn check_request(&self) -> Result<()> {
        self.check_flags()?;
        self.request.format.iter().try_for_each(|name| self.format_named(name).map(drop))
    }

    fn check_flags(&self) -> Result<()> {
        let known = || registry::formats().iter().flat_map(|info| info.flags);
        match self.request.flags.iter().find(|(name, _)| known().all(|flag| flag.name != name)) {
            Some((name, _)) => {
                Err(ErrorKind::InvalidOption(format!("no format has the flag {name:?}")).into())
            }
            None => Ok(()),
        }
    }
}

impl Format for Folder {
    fn name(&self) -> &'static str {
        "guess"
    }

    fn sniff(&self, head: &Head<'_>) -> Verdict {
        strongest_claim(self.formats(), head)
            .map_or(Verdict::from_signature(false, head), |claim| claim.verdict)
    }

    fn parse(&self, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
        self.find_format(out.request(), input)?.parse(input, out)
    }

    fn request(&self) -> Request {
        self.request.clone()
    }

    fn read_as(&self, request: &Request, mut input: Input<'_>) -> Result<Profile> {
        let format = self.find_format(request, &mut input).map_err(|error| input.name_in(error))?;
        read_detected(format, request, input)
    }
}

/// Reads an input whose format has been found.
pub(crate) fn read_detected(
    format: &dyn Format,
    request: &Request,
    mut input: Input<'_>,
) -> Result<Profile> {
    parts::check_format(format.name(), request).map_err(|error| input.name_in(error))?;
    let own = format.request();
    let request = Request {
        metric: own.metric.or_else(|| request.metric.clone()),
        nthreads: own.nthreads.min(request.nthreads),
        judge: Some(ranking::other_profile_in),
        ..request.clone()
    };
    let is_empty =
        input.first_bytes(1).map(<[u8]>::is_empty).map_err(|error| input.name_in(error))?;
    // A reader that fails on no bytes complains of a missing header, which hides the cause.
    let if_empty = is_empty.then(|| input.name_in(empty::error()));
    format.read_as(&request, input).map_err(|error| if_empty.unwrap_or(error))
}
