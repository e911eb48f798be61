//! Decides which format an input has.

mod adapter;
mod binary;
mod directory;
mod empty;
mod files;
mod format_as_collapse;
pub mod guess;
mod near_miss;
mod origin;
mod parts;
mod ranking;
pub(crate) mod registry;
mod search;
mod unread;
pub(crate) mod workers;
