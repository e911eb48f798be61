//! The rows of formats that print a tree, and the fast way of finding them.

mod batch;
mod name_cache;
mod row;

pub(crate) use batch::{Batch, RowName, Run};
pub(super) use name_cache::SharedNames;
pub(crate) use row::Row;
pub(super) use row::{Demand, RowRange, Rows};
