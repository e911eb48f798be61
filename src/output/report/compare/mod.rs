//! What changed between two profiles, or two sets of runs, by frame.
//!
//! ```
//! use collapse_any::report::{compare, top::Order};
//! use collapse_any::{Format, Input, collapse::guess};
//!
//! let read = |text: &str| guess::Folder::default().read(Input::new(text.as_bytes())?);
//! let (before, after) = (read("main;parse 30\nmain;emit 70\n")?, read("main;parse 50\nmain;emit 70\n")?);
//! let comparison = compare::profiles(&before, &after, Order::Own)?;
//! assert_eq!((comparison.frames[0].name.as_str(), comparison.total.percent()), ("parse", Some(20.0)));
//! assert!(comparison.grew_above(5.0)?);
//! # Ok::<(), collapse_any::Error>(())
//! ```

mod change;
mod comparison;
mod mann_whitney;
mod relabelling;
mod roots;
mod runs;
mod sample;
mod text;

pub use change::Change;
pub use comparison::{Comparison, Frame};
pub use runs::Runs;

use super::top::Order;
use crate::diagnostics::Result;
use crate::model::Profile;

/// Compares one profile with another. Fails if their weights are not [alike](crate::Occurrences::merge), or if a pattern
/// that was to select their stacks matched in neither.
pub fn profiles(before: &Profile, after: &Profile, order: Order) -> Result<Comparison> {
    let mut runs = Runs::default();
    runs.add_before(before)?;
    runs.add_after(after)?;
    runs.compare_with(None, order)
}
