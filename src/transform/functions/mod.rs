//! Gives each frame the name of its function, so that one function is one row and two are never one.
//!
//! `site` reads one frame. `survey` finds which sites are one function, with `places` and `starts` to
//! match files and lines between profiles. `titles` names the functions that share a name, and `naming`
//! renames the frames.

mod naming;
mod places;
mod row;
mod site;
mod starts;
mod survey;
mod titles;

pub use naming::Functions;
pub use survey::Survey;
