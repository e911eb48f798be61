//! Flags that more than one format takes.

use crate::engine::Flag;

pub(crate) const NO_MODULES: Flag = Flag::switch("no-modules", "leave module names out of frames");
