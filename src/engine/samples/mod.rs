//! The fast way through the samples of profilers that print a frame on each line.

mod frame_cache;
mod lines;
mod memo;
mod open_stack;
pub(crate) mod paragraph;

pub(crate) use frame_cache::{CachedFrame, FrameCache, NewNames};
pub(crate) use lines::LineKind;
pub(crate) use memo::{CallerMemo, Callers};
pub(crate) use open_stack::OpenStack;
pub(crate) use paragraph::ParagraphFinder;
