//! Reports: what folded stacks cannot show. Each reads through the parsers that fold.

mod cells;
mod csv;
pub mod flamegraph;
pub mod graph;
mod quantity;
mod rows;
mod scala;
mod summary;
mod svg;
pub mod top;

pub use rows::RowOptions;
pub use scala::ScalaRuns;
pub use summary::PassSummary;
