//! Finds a sample's callers from its registers and its copy of the stack, one frame at a time.

mod call_frames;
mod processor;
mod state;

pub(crate) use call_frames::{CallFrames, Scratch};
pub(crate) use processor::Processor;
pub(crate) use state::{Rule, State, Stop};
