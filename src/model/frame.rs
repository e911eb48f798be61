//! A frame and its parts.

use std::fmt;

/// In pprof and speedscope, a frame without a name reads as `[unknown]`. But folded text can have one
/// whose name really is empty. That is written with this as its file, so that it reads back as it was.
#[cfg(any(feature = "json", feature = "pprof"))]
pub(crate) const EMPTY_NAME_FILE: &str = "(empty frame name)";

/// One frame, with what its format said of it. It has parts besides its name only if they were
/// asked for, with [`Detail`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// As folded text spells it, such as ``app`parse_[k]``.
    pub name: &'a str,
    /// The name without the module, offset or mark that a format puts around it.
    pub function: &'a str,
    /// The library, program or language module.
    pub module: Option<&'a str>,
    /// The source file.
    pub file: Option<&'a str>,
    /// Counted from 1; the first, if the format gives a span.
    pub line: Option<u32>,
    /// What sort of frame it is.
    pub kind: FrameKind,
    /// What a timer was started for: the `info` of xml-timings.
    pub context: Option<&'a str>,
    /// As in [`Parts`].
    pub(crate) start: Option<Start>,
}

/// The line and column at which a function starts, each counted from 1, or 0 if it is not stated.
pub(crate) type Start = [u32; 2];

impl<'a> Frame<'a> {
    /// A frame that has only a name.
    pub fn named(name: &'a str) -> Self {
        Self { name, function: name, ..Self::default() }
    }

    pub(crate) fn has(&self, part: Part) -> bool {
        match part {
            Part::Module => self.module.is_some(),
            Part::File => self.file.is_some(),
            Part::Line => self.file.is_some() && self.line.is_some(),
            _ => false,
        }
    }

    /// The parts on which two frames of one name agree.
    pub(super) fn common(self, other: Self) -> Self {
        fn shared<T: PartialEq>(ours: Option<T>, theirs: Option<T>) -> Option<T> {
            ours.filter(|ours| Some(ours) == theirs.as_ref())
        }
        let file = shared(self.file, other.file);
        Self {
            name: self.name,
            function: if self.function == other.function { self.function } else { self.name },
            module: shared(self.module, other.module),
            file,
            line: file.and(shared(self.line, other.line)),
            kind: match [self.kind, other.kind] {
                [ours, theirs] if ours == theirs => ours,
                kinds if kinds.contains(&FrameKind::Shared) => FrameKind::Shared,
                _ => FrameKind::Code,
            },
            context: shared(self.context, other.context),
            start: file.and(shared(self.start, other.start)),
        }
    }
}

impl<'a> From<&'a str> for Frame<'a> {
    fn from(name: &'a str) -> Self {
        Self::named(name)
    }
}

/// What sort of thing a [`Frame`] is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FrameKind {
    /// Ordinary code, or not stated.
    #[default]
    Code,
    /// Code of the operating system's kernel.
    Kernel,
    /// Code that was compiled as the program ran.
    Jit,
    /// A function that was inlined into its caller.
    Inlined,
    /// The garbage collector.
    Collector,
    /// Waiting.
    Idle,
    /// A scope that a programmer timed.
    Timer,
    /// Stands for frames that are unknown or hidden.
    Placeholder,
    /// The root that splitting by thread adds.
    Thread,
    /// The root that splitting by input or by label adds.
    Group,
    /// A function with several callers, in a profile that has only single calls. The weights of the
    /// frames below it are estimates.
    Shared,
}

impl FrameKind {
    /// In the order of their numbers.
    pub(super) const ALL: [Self; 11] = [
        Self::Code,
        Self::Kernel,
        Self::Jit,
        Self::Inlined,
        Self::Collector,
        Self::Idle,
        Self::Timer,
        Self::Placeholder,
        Self::Thread,
        Self::Group,
        Self::Shared,
    ];

    pub(crate) fn is_split_root(self) -> bool {
        matches!(self, Self::Thread | Self::Group)
    }
}

/// How much of each frame to keep. More takes longer, and frames that differ in a kept part are
/// stored apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Detail {
    /// Only names.
    #[default]
    Names,
    /// Functions, modules and kinds too.
    Modules,
    /// Files and lines too.
    Lines,
}

/// What counts as one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum GroupBy {
    /// Its name.
    #[default]
    Function,
    /// `NAME (FILE:LINE)`.
    Line,
    /// Its file. A run of equal frames becomes one.
    File,
    /// Its module, without the directory. A run of equal frames becomes one.
    Module,
}

impl GroupBy {
    pub(crate) fn part(self) -> Option<Part> {
        match self {
            Self::Function => None,
            Self::Line => Some(Part::Line),
            Self::File => Some(Part::File),
            Self::Module => Some(Part::Module),
        }
    }
}

/// Something that a format can tell besides names and weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// A frame's module.
    Module,
    /// A frame's source file.
    File,
    /// A frame's source line.
    Line,
    /// A sample's thread.
    Thread,
    /// A sample's labels.
    Label,
    /// When a sample was taken.
    Time,
    /// How often a frame was called.
    Calls,
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Module => "modules",
            Self::File => "files",
            Self::Line => "lines",
            Self::Thread => "threads",
            Self::Label => "labels",
            Self::Time => "times",
            Self::Calls => "calls",
        })
    }
}

/// A frame's parts as a parser finds them. One that is not stated is empty, or 0.
#[derive(Clone, Copy, Default)]
pub(crate) struct Parts<'a> {
    /// Empty if it is the whole name.
    pub function: &'a [u8],
    pub module: &'a [u8],
    pub file: &'a [u8],
    pub line: u32,
    pub kind: FrameKind,
    pub context: &'a [u8],
    /// Present if `file` is where the function is defined, so that it tells namesakes apart. The file
    /// of a sampled instruction does not, since that may have been inlined from anywhere.
    pub start: Option<Start>,
}

impl<'a> Parts<'a> {
    /// For a function that is defined in `file`, if that is stated, and was sampled at `line`.
    pub fn defined_in(file: &'a [u8], line: u32) -> Self {
        Self { file, line, start: (!file.is_empty()).then_some([0, 0]), ..Self::default() }
    }

    pub fn of_kind(kind: FrameKind) -> Self {
        Self { kind, ..Self::default() }
    }
}

impl<'a> From<Frame<'a>> for Parts<'a> {
    fn from(frame: Frame<'a>) -> Self {
        let bytes = |text: Option<&'a str>| text.unwrap_or_default().as_bytes();
        Self {
            function: frame.function.as_bytes(),
            module: bytes(frame.module),
            file: bytes(frame.file),
            line: frame.line.unwrap_or(0),
            kind: frame.kind,
            context: bytes(frame.context),
            start: frame.start,
        }
    }
}
