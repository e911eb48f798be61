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
use std::sync::{Arc, Mutex};

use super::adapter::CollapseAsFormat;
use super::ranking::{self, strongest_claim};
use super::{empty, parts, registry, search};
use crate::collapse::Collapse;
use crate::diagnostics::{Error, ErrorKind, Result};
use crate::engine::{DEFAULT_NTHREADS, Format, Settings, Trait, Verdict, read_sources};
use crate::input::{Head, Input, Sources};
use crate::model::{Context, Detail, FrameKind, GroupBy, Profile, Request, SplitBy, TimeRange};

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
    /// Options of single formats, by the names that [`FormatInfo::flags`](crate::collapse::FormatInfo::flags)
    /// lists, each with its value. The value of a switch is ignored.
    pub flags: Vec<(String, String)>,
    /// Have [`Folder::read_all`] fail if the inputs hold no byte, even where `format` names one
    /// that would read them as a profile without samples.
    pub refuse_empty: bool,
    /// What to keep of each frame.
    pub detail: Detail,
    /// The grouping that a [`Transform`](crate::transform::Transform) will apply. The parts that it
    /// needs are kept, and an input that has none of them is refused.
    pub group_by: GroupBy,
    /// Frames to put at the root of every stack, outermost first.
    pub split_by: Vec<SplitBy>,
    /// Keep only this stretch of each input. The rest counts as filtered out.
    pub time_range: Option<TimeRange>,
    /// Further metrics to keep in the same pass, if every input has them.
    /// [`Occurrences::view_of`](crate::Occurrences::view_of) shows them.
    pub other_metrics: Vec<String>,
    /// Keep every metric that all inputs have.
    pub all_metrics: bool,
    /// Also keep the order of the lines of folded text, for a flame chart. Memory then follows the lines.
    pub keep_order: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            nthreads: *DEFAULT_NTHREADS,
            metric: None,
            format: None,
            count_calls: false,
            flags: Vec::new(),
            refuse_empty: false,
            detail: Detail::Names,
            group_by: GroupBy::Function,
            split_by: Vec::new(),
            time_range: None,
            other_metrics: Vec::new(),
            all_metrics: false,
            keep_order: false,
        }
    }
}

impl Options {
    /// Tells a parser what is wanted, through the profile that it will fill.
    fn brief(&self, profile: &mut Profile) {
        profile.request = Request {
            metric: self.metric.clone(),
            other_metrics: self.other_metrics.clone(),
            all_metrics: self.all_metrics,
            calls: self.count_calls,
            order: self.keep_order,
        };
        profile.context = Context::new(&self.split_by, self.time_range);
        profile.stacks.detail =
            if self.group_by == GroupBy::Function { self.detail } else { Detail::Lines };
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
        let Options { metric, nthreads, flags, .. } = &options;
        let settings = Settings { metric: metric.as_deref(), nthreads: *nthreads, flags };
        Self {
            formats: registry::formats().iter().map(|info| (info.build)(&settings)).collect(),
            options,
        }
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
    /// A built-in folder reads with its own options. A format of your own gets this folder's metric
    /// through [`Profile::choose_metric`].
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
        self.find_format(input).map_err(|error| input.name_in(error))
    }

    fn find_format(&self, input: &mut Input<'_>) -> Result<&dyn Format> {
        self.check_flags()?;
        let Some(name) = &self.options.format else {
            return search::detect(&Vec::from_iter(self.formats()), input);
        };
        let unknown = || ErrorKind::InvalidOption(format!("there is no format {name:?}"));
        let format = self.formats().find(|format| format.name() == name).ok_or_else(unknown)?;
        search::claim_and_unwrap(&[format], input).map(|_| format)
    }

    fn check_flags(&self) -> Result<()> {
        let known = || registry::formats().iter().flat_map(|info| info.flags);
        match self.options.flags.iter().find(|(name, _)| known().all(|flag| flag.name != name)) {
            Some((name, _)) => {
                Err(ErrorKind::InvalidOption(format!("no format has the flag {name:?}")).into())
            }
            None => Ok(()),
        }
    }

    /// Reads and sums several inputs, each detected on its own. Their units must agree.
    pub fn read_all(&self, sources: &Sources) -> Result<Profile> {
        let profile = read_sources(self, sources, self.options.nthreads, registry::is_one_with)?;
        if self.options.refuse_empty {
            empty::refuse(&profile.notes)?;
        }
        Ok(profile)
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

    fn parse(&self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
        let format = self.find_format(input)?;
        if input.is_skipped_if_byproduct
            && self.options.format.is_none()
            && registry::is_one_with(&[format.name()], Trait::IsByproduct)
        {
            let cause = format_args!(
                "this {} file lies among other profiles, which may count the same work; name it, or pick it with --include",
                format.name()
            );
            return Err(Error::malformed(cause).into_no_profile());
        }
        profile.nthreads = input.use_threads(self.options.nthreads);
        profile.notes.formats.push(format.name());
        profile.notes.judge_chatter_with(ranking::other_profile_in, format.name());
        self.options.brief(profile);
        let Options { group_by, split_by, .. } = &self.options;
        parts::check_format(format.name(), *group_by, &profile.context)?;
        let is_empty = input.first_bytes(1)?.is_empty();
        format.parse(input, profile).map_err(|error| empty::explain(error, is_empty))?;
        parts::check_profile(format.name(), *group_by, profile)?;

        for (depth, _) in split_by.iter().enumerate().filter(|(_, it)| **it == SplitBy::Input) {
            let name = input.name().unwrap_or("input").as_bytes();
            let frame = profile.stacks.intern_split_root(name, FrameKind::Group)?;
            profile.stacks.insert_level(depth, frame.0)?;
        }
        Ok(())
    }
}
