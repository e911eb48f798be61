//! What a line inside a thread is.

use crate::model::Parts;

pub(super) enum Row<'a> {
    Frame(&'a [u8], Parts<'a>),
    State(&'a [u8]),
    /// It belongs to the thread, and says nothing that is folded.
    Detail,
    /// The thread has no more frames, though some may follow.
    End,
    Other,
}
