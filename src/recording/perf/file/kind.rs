//! The types of record that matter here.

pub(crate) const MMAP: u32 = 1;
pub(crate) const LOST: u32 = 2;
pub(crate) const COMM: u32 = 3;
pub(crate) const EXIT: u32 = 4;
pub(crate) const FORK: u32 = 7;
pub(crate) const SAMPLE: u32 = 9;
pub(crate) const MMAP2: u32 = 10;
pub(crate) const LOST_SAMPLES: u32 = 13;
pub(crate) const KSYMBOL: u32 = 17;
pub(crate) const DEFERRED_CHAIN: u32 = 22;
/// From here on, records are perf's own and have no time.
pub(crate) const ATTRIBUTE: u32 = 64;
pub(crate) const TRACING_DATA: u32 = 66;
pub(crate) const BUILD_ID: u32 = 67;
pub(crate) const FINISHED_ROUND: u32 = 68;
pub(crate) const TRACE_INFO: u32 = 70;
pub(crate) const TRACE: u32 = 71;
pub(crate) const EVENT_UPDATE: u32 = 78;
pub(crate) const FEATURE: u32 = 80;
pub(crate) const COMPRESSED: u32 = 81;
pub(crate) const COMPRESSED_ALIGNED: u32 = 83;
/// No type will be this high for a long time, so more means damage.
pub(crate) const HIGHEST: u32 = 255;
