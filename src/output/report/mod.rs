//! Reports: what folded stacks cannot show. Each reads through the parsers that fold.

mod abridge;
pub mod build;
pub mod callers;
mod cells;
pub mod compare;
mod csv;
mod explorer;
pub mod flamegraph;
pub mod gantt;
pub mod graph;
mod inclusive_total;
mod labels;
pub mod list;
#[cfg(feature = "html")]
pub mod page;
mod palette;
mod quantity;
mod rows;
mod scala;
mod script;
mod source_files;
mod summary;
mod svg;
mod table;
mod time_axis;
pub mod top;
pub mod tree;

pub use rows::RowOptions;
pub use scala::{PhaseRun, PhaseTotal, ScalaRuns};
pub use source_files::SourceDirectory;
pub use summary::PassSummary;
pub use table::Screen;
