//! A site as numbers, with what has been found of its function.

use crate::model::Start;

/// Where a function is. The number is that of the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Place {
    File(u32),
    Module(u32),
}

impl Place {
    pub fn text(self) -> u32 {
        let (Self::File(text) | Self::Module(text)) = self;
        text
    }

    pub fn is_file(self) -> bool {
        matches!(self, Self::File(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Row {
    pub name: u32,
    /// The profiles are numbered as they were added.
    pub profile: usize,
    /// `None` if the site does not say.
    pub place: Option<Place>,
    /// In the end, where the function starts in the last profile that has it.
    pub start: Start,
    /// Tells apart the functions of one name and place.
    pub number: usize,
    pub stated: Stated,
}

/// What the site itself says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Stated {
    pub module: Option<u32>,
    pub file: Option<u32>,
    pub start: Start,
    pub is_inlined: bool,
}

/// The one value that all are, if there are any.
pub(super) fn only<T: PartialEq>(mut values: impl Iterator<Item = T>) -> Option<T> {
    let first = values.next()?;
    values.all(|it| it == first).then_some(first)
}
