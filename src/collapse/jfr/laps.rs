//! How many threads a sample stands for.
//!
//! Each period, the JVM's sampler goes on round its list of threads until it has five in Java code,
//! or one in native code. So while nine threads are in native code, a lap takes nine periods, and
//! that is what each of their samples is worth. The order of the samples shows the laps.

use ahash::HashMap;

struct Thread {
    /// The number of its last sample.
    number: usize,
    /// Whose sample came just before that.
    after: Option<u64>,
    /// Weight that was too little to make a whole unit.
    remainder: u128,
}

/// Weighs the samples of one kind, in the order of their times.
pub(super) struct Laps {
    threads_per_period: usize,
    period_ns: u64,
    unit_ns: u64,
    threads: HashMap<u64, Thread>,
    times_ns: Vec<i64>,
    last_thread: Option<u64>,
    /// From this sample on, no thread has been sampled twice.
    lap_start: usize,
}

impl Laps {
    /// A weight of 1 stands for `unit_ns` of one thread.
    pub fn new(threads_per_period: usize, period_ns: u64, unit_ns: u64) -> Self {
        let (threads, times_ns, last_thread, lap_start) = Default::default();
        Self { threads_per_period, period_ns, unit_ns, threads, times_ns, last_thread, lap_start }
    }

    /// Whether a period has just passed with fewer samples than the sampler takes. It then went
    /// all the way round, unless it was held up.
    fn had_room(&self, time_ns: i64) -> bool {
        let earlier = self.times_ns.len().checked_sub(self.threads_per_period);
        earlier.is_some_and(|at| time_ns.abs_diff(self.times_ns[at]) / 3 > self.period_ns / 2)
    }

    /// `is_steady` says that the thread has probably been in this kind of code since its last sample.
    pub fn weigh(&mut self, id: u64, time_ns: i64, is_steady: bool) -> u64 {
        let (number, had_room) = (self.times_ns.len(), self.had_room(time_ns));
        let per_unit = u128::from(self.unit_ns) * self.threads_per_period as u128;
        let new = Thread { number, after: None, remainder: per_unit / 2 };
        let thread = self.threads.entry(id).or_insert(new);
        // A safepoint holds the sampler up, and it then goes on in the same order.
        if had_room && !(is_steady && thread.after == self.last_thread) {
            self.lap_start = number;
        }
        let mut lap = number - self.lap_start;
        if thread.number < number && thread.number >= self.lap_start {
            (lap, self.lap_start) = (number - thread.number, thread.number + 1);
        }
        let sum = thread.remainder
            + lap.max(self.threads_per_period) as u128 * u128::from(self.period_ns);
        *thread = Thread { number, after: self.last_thread.replace(id), remainder: sum % per_unit };
        self.times_ns.push(time_ns);
        u64::try_from(sum / per_unit).unwrap_or(u64::MAX)
    }
}
