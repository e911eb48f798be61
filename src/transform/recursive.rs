//! Merges direct recursion in folded stacks.

use crate::collapse::folded;
use crate::diagnostics::Result;
use crate::engine::{Builder, DEFAULT_NTHREADS, Format, Request, Verdict};
use crate::input::{Head, Input};
use crate::model::Profile;
use crate::transform::{self, Transform};

/// How to read the folded stacks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The most threads to use.
    pub nthreads: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { nthreads: *DEFAULT_NTHREADS }
    }
}

/// Reads folded stacks. It holds only its options, so it can be reused and shared.
#[derive(Clone, Debug, Default)]
pub struct Folder {
    options: Options,
}

impl From<Options> for Folder {
    fn from(options: Options) -> Self {
        Self { options }
    }
}

impl Format for Folder {
    fn name(&self) -> &'static str {
        "recursive"
    }

    /// This is a transform, so it claims no input.
    fn sniff(&self, _head: &Head<'_>) -> Verdict {
        Verdict::No
    }

    fn parse(&self, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
        folded::Folder::default().parse(input, out)
    }

    fn request(&self) -> Request {
        Request { nthreads: self.options.nthreads, ..Request::default() }
    }

    fn read_as(&self, request: &Request, input: Input<'_>) -> Result<Profile> {
        let mut profile = folded::Folder::default().read_as(request, input)?;
        let options = transform::Options { collapse_recursion: true, ..Default::default() };
        Transform::new(&options)?.apply(&mut profile).map(|()| profile)
    }
}
