//! What the times of a build's jobs say.

use std::collections::BTreeMap;

use ahash::HashMap;

use super::parts::{Entry, heaviest_first};
use crate::model::{Job, length_ns};

/// Jobs whose times can be compared.
#[derive(Clone, Debug)]
pub(super) struct Clock {
    pub name: String,
    pub jobs: Vec<Job>,
    /// Jobs of earlier builds, which a log has too.
    pub earlier_jobs: usize,
}

/// How the jobs of a build overlapped. Several builds count as if they ran one after another.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Schedule {
    /// From the start of the first job to the end of the last.
    pub wall_ns: u64,
    /// How many jobs ran.
    pub jobs: usize,
    /// The jobs of earlier builds that a log has too. They are in the report's total, and not here.
    pub earlier_jobs: usize,
    /// For how long none ran, one ran, two ran, and so on.
    pub running_ns: Vec<u64>,
    /// Each job's share of the wall time: every instant is divided among the jobs that ran in it.
    pub bottlenecks: Vec<Entry>,
    /// The last job, after the one that it waited for, and so on back. Each weighs the time until
    /// it let the next one start.
    pub critical_path: Vec<Entry>,
}

impl Clock {
    fn critical_path(&self) -> Vec<Entry> {
        let mut waited_for = HashMap::default();
        for job in &self.jobs {
            waited_for.extend(job.unblocks.iter().map(|&(id, at_ns)| (id, (job, at_ns))));
        }
        let last =
            self.jobs.iter().max_by_key(|job| job.span_ns.end).filter(|_| !waited_for.is_empty());
        let (mut path, mut step) = (Vec::new(), last.map(|job| (job, job.span_ns.end)));
        while let Some((job, until_ns)) = step {
            let weight_ns = length_ns(&(job.span_ns.start..until_ns));
            path.push(Entry { name: job.name.clone(), weight_ns, ..Entry::default() });
            step = job.id.and_then(|id| waited_for.remove(&id));
        }
        path.reverse();
        path
    }
}

impl Schedule {
    pub(super) fn of(clocks: &[Clock]) -> Option<Self> {
        let (mut schedule, mut shares) = (Self::default(), BTreeMap::new());
        for clock in clocks {
            schedule.add(&clock.jobs, &mut shares);
            schedule.earlier_jobs += clock.earlier_jobs;
            schedule.critical_path.extend(clock.critical_path());
        }
        let entry = |(name, ns): (&str, f64)| Entry {
            name: name.into(),
            weight_ns: ns.round() as u64,
            ..Entry::default()
        };
        schedule.bottlenecks = heaviest_first(shares.into_iter().map(entry));
        (schedule.wall_ns > 0).then_some(schedule)
    }

    fn add<'a>(&mut self, jobs: &'a [Job], shares: &mut BTreeMap<&'a str, f64>) {
        self.jobs += jobs.len();
        let lasting = jobs.iter().enumerate().filter(|it| !it.1.span_ns.is_empty());
        let mut edges =
            Vec::from_iter(lasting.flat_map(|(at, job)| {
                [(job.span_ns.start, true, at), (job.span_ns.end, false, at)]
            }));
        edges.sort_unstable();
        // `divided_ns` is what a job that had run from the start would have got by now.
        let (mut now_ns, mut running, mut divided_ns) =
            (edges.first().map_or(0, |it| it.0), 0, 0.0);
        for (at_ns, starts, job) in edges {
            let passed_ns = length_ns(&(std::mem::replace(&mut now_ns, at_ns)..at_ns));
            self.running_ns.resize(self.running_ns.len().max(running + 1), 0);
            self.running_ns[running] = self.running_ns[running].saturating_add(passed_ns);
            self.wall_ns = self.wall_ns.saturating_add(passed_ns);
            divided_ns += passed_ns as f64 / running.max(1) as f64;
            *shares.entry(&jobs[job].name).or_default() +=
                if starts { -divided_ns } else { divided_ns };
            running = if starts { running + 1 } else { running - 1 };
        }
    }

    /// How many jobs ran at once, on average.
    pub fn parallelism(&self) -> f64 {
        self.running_ns
            .iter()
            .zip(0..)
            .map(|(&ns, count)| ns as f64 * f64::from(count))
            .sum::<f64>()
            / self.wall_ns as f64
    }
}
