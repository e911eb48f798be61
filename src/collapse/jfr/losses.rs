//! What a recording lacks. It is summed over the chunks, so that each cause is told once.

use crate::diagnostics::{Notes, WarningKind};

#[derive(Default)]
pub(super) struct Losses {
    /// Events whose stacks the JVM cut.
    pub truncated: u64,
    /// Events of whole chunks that refer to a stack or method that is not there.
    pub undefined: u64,
    pub bytes: u64,
    pub cpu_samples: u64,
    pub has_mixed_allocations: bool,
}

impl Losses {
    pub fn warn(&self, notes: &mut Notes) {
        use WarningKind::{MissingWeight, Structure};
        let Self { truncated, undefined, bytes, cpu_samples, .. } = *self;
        let all = notes.records_read;
        let mut warn_if = |is_so, kind, message: std::fmt::Arguments<'_>| {
            if is_so {
                notes.warn(kind, None, message);
            }
        };
        warn_if(
            truncated > 0,
            Structure,
            format_args!(
                "the JVM cut the stacks of {truncated} of {all} events, and their callers are `[cut]`; record with -XX:FlightRecorderOptions:stackdepth=2048"
            ),
        );
        warn_if(
            undefined > 0,
            Structure,
            format_args!(
                "{undefined} of {all} events refer to a stack or method that the recording does not define; it is `[unknown]`"
            ),
        );
        warn_if(
            bytes > 0,
            MissingWeight,
            format_args!(
                "the JVM lost {bytes} bytes of events (jdk.DataLoss); record fewer events, or raise -XX:FlightRecorderOptions:memorysize"
            ),
        );
        warn_if(
            cpu_samples > 0,
            MissingWeight,
            format_args!(
                "the JVM lost {cpu_samples} CPU-time samples (jdk.CPUTimeSamplesLost), whose time is not in `cpu`"
            ),
        );
        warn_if(
            self.has_mixed_allocations,
            Structure,
            format_args!(
                "`alloc` comes from TLAB events in some chunks and from jdk.ObjectAllocationSample in others; a thread's first sample may repeat earlier bytes"
            ),
        );
    }
}
