//! Finds a sample's callers from its registers and its copy of the stack, one frame at a time.

mod call_frames;
mod processor;
mod state;

pub(super) use call_frames::{CallFrames, Scratch};
pub(super) use processor::Processor;
pub(super) use state::{Rule, State, Stop};
