//! The scratch state of one input, and every policy that turns what a reader finds into weight.

mod decimals;
mod finish;
mod fitting;
mod marks;
mod offer;
mod outline;
mod plots;
mod roots;
mod rows;
mod samples;
mod stacks;
mod state;
mod totals;

pub(crate) use decimals::ONE;
pub(crate) use fitting::Callees;
pub use samples::Time;
pub use stacks::Stacks;
pub use state::{Builder, Omission};
