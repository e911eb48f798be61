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
//! assert_eq!(profile.stacks.iter().collect::<Vec<_>>(), [("main".to_owned(), 250)]);
//! # Ok::<(), collapse_any::Error>(())
//! ```

use std::fmt;
use std::sync::Arc;

use super::{DEFAULT_NTHREADS, formats, near_miss};
use crate::{ErrorKind, Format, Head, Input, Profile, Result, Sources, Verdict, limits};

/// Nearly every profile shows its format this early, so a huge file costs no more than a small one.
const FIRST_HEAD_BYTES: usize = 16 << 10;

/// Options for whichever format is found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The most threads to use. The result never depends on it.
    pub nthreads: usize,
    /// The metric to fold, if not the format's default.
    pub metric: Option<String>,
    /// The name of the format to assume, without detection.
    pub format: Option<String>,
    /// Also keep the call counts of formats that have them, for a call graph.
    pub count_calls: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { nthreads: *DEFAULT_NTHREADS, metric: None, format: None, count_calls: false }
    }
}

/// Reads any of the built-in formats, and those added to it.
#[derive(Clone)]
pub struct Folder {
    options: Options,
    formats: Vec<Arc<dyn Format>>,
}

impl Default for Folder {
    fn default() -> Self {
        Options::default().into()
    }
}

impl From<Options> for Folder {
    fn from(options: Options) -> Self {
        Self { formats: formats().iter().map(|info| (info.build)(&options)).collect(), options }
    }
}

impl fmt::Debug for Folder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let formats: Vec<_> = self.formats.iter().map(|format| format.name()).collect();
        f.debug_struct("Folder").field("options", &self.options).field("formats", &formats).finish()
    }
}

impl Folder {
    /// Adds a format, to be asked before the others; or replaces the one of the same name.
    /// It reads with its own options, not with this folder's metric.
    pub fn add(&mut self, format: impl Format + 'static) -> &mut Self {
        match self.formats.iter_mut().find(|known| known.name() == format.name()) {
            Some(known) => *known = Arc::new(format),
            None => self.formats.insert(0, Arc::new(format)),
        }
        self
    }

    /// The formats that this folder knows, in the order in which it asks them.
    pub fn formats(&self) -> impl Iterator<Item = &dyn Format> {
        self.formats.iter().map(Arc::as_ref)
    }

    /// Finds the format from the first MiB at most, and consumes none of `input`.
    pub fn detect(&self, input: &mut Input<'_>) -> Result<&dyn Format> {
        self.find_format(input).map_err(|error| input.blame(error))
    }

    fn find_format(&self, input: &mut Input<'_>) -> Result<&dyn Format> {
        let mut head = input.head(FIRST_HEAD_BYTES)?;
        if let Some(name) = &self.options.format {
            let unknown = || ErrorKind::InvalidOption(format!("there is no format {name:?}"));
            return Ok(self.formats().find(|format| format.name() == name).ok_or_else(unknown)?);
        }
        if let Some(what) = near_miss::identify(&head) {
            return Err(ErrorKind::Unrecognised(what).into());
        }
        let mut claim = self.strongest_claim(&head);
        if !matches!(claim, Some((_, Verdict::Certain))) && head.can_grow() {
            head = input.head(limits::HEAD_BYTES)?;
            claim = self.strongest_claim(&head).or(claim);
        }
        if let Some((format, _)) = claim {
            return Ok(format);
        }
        let unknown = near_miss::describe_unknown(&head);
        Err(match input.was_cut() {
            true => crate::Error::malformed("the compressed stream is truncated near its start"),
            false => ErrorKind::Unrecognised(unknown).into(),
        })
    }

    fn strongest_claim(&self, head: &Head<'_>) -> Option<(&dyn Format, Verdict)> {
        let mut plausible = None;
        for format in self.formats() {
            match format.sniff(head) {
                Verdict::Certain => return Some((format, Verdict::Certain)),
                Verdict::Plausible => plausible = plausible.or(Some((format, Verdict::Plausible))),
                Verdict::No | Verdict::NeedMore => {}
            }
        }
        plausible
    }

    /// Reads and sums several inputs, each detected on its own. Their units must agree.
    pub fn read_all(&self, sources: &Sources) -> Result<Profile> {
        crate::parallel::read_sources(self, sources, self.options.nthreads)
    }
}

impl Format for Folder {
    fn name(&self) -> &'static str {
        "guess"
    }

    fn sniff(&self, head: &Head<'_>) -> Verdict {
        self.strongest_claim(head).map_or(Verdict::from_signature(false, head), |claim| claim.1)
    }

    fn parse(&self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
        let format = self.find_format(input)?;
        input.use_threads(self.options.nthreads);
        profile.notes.formats.push(format.name());
        profile.wants_calls = self.options.count_calls;
        let is_empty = input.head(1)?.raw().is_empty();
        format.parse(input, profile).map_err(|error| match is_empty {
            true => ErrorKind::Unrecognised(near_miss::EMPTY.into()).into(),
            false => error,
        })
    }
}
