//! Jobs that any thread may do, and that the calling thread starts and ends in order.
//!
//! Readers and writers need not be `Send`, so they stay with the calling thread. When it has nothing
//! to start or end it does a job itself, so `n` threads keep `n` cores busy.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use crossbeam_channel::unbounded;

use super::stopwatch::Stopwatch;
use crate::diagnostics::Result;

/// The calling thread does these first jobs alone, so that a small input starts no thread.
const UNSHARED_JOBS: usize = 4;
/// Few, so that their buffers stay in the cache.
const JOBS_PER_THREAD: usize = 2;
/// The calling thread could not keep more busy.
const MOST_THREADS: usize = 64;

pub(crate) trait Worker: Send + Sized {
    /// It is used again and again, for the sake of its buffers.
    type Job: Default + Send;

    fn work(&mut self, job: &mut Self::Job);

    /// Takes over what another has kept of its jobs.
    fn absorb(&mut self, _other: Self) {}
}

type JobOf<F> = <<F as Scheduler>::Worker as Worker>::Job;

/// What the calling thread does.
pub(crate) trait Scheduler {
    type Worker: Worker;

    fn new_worker(&mut self) -> Self::Worker;

    /// Returns false if there are no more jobs.
    fn start(&mut self, job: &mut JobOf<Self>) -> bool;

    fn end(&mut self, job: &mut JobOf<Self>) -> Result<()>;
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Workers that finish together absorb each other in pairs, so that merging takes few rounds.
fn merge_finished<W: Worker>(mut worker: W, finished: &Mutex<Option<W>>) {
    loop {
        let mut slot = lock(finished);
        let Some(other) = slot.take() else { return *slot = Some(worker) };
        drop(slot);
        worker.absorb(other);
    }
}

/// Returns a worker that has absorbed all others.
pub(crate) fn work_in_order<F: Scheduler>(
    scheduler: &mut F,
    most_threads: usize,
) -> Result<F::Worker> {
    let most_threads = most_threads.clamp(1, MOST_THREADS);
    let jobs = Vec::from_iter((0..=JOBS_PER_THREAD * most_threads).map(|_| Mutex::default()));
    let (own, finished) = (scheduler.new_worker(), Mutex::new(None));
    let mut slots = Slots { scheduler, own, jobs: &jobs, finished: &finished };
    schedule(&mut slots, most_threads)?;
    let mut own = slots.own;
    lock(&finished).take().into_iter().for_each(|others| own.absorb(others));
    Ok(own)
}

/// A worker, which is given the place of each job and then `None`.
type AnyWorker<'a> = Box<dyn FnMut(Option<usize>) + Send + 'a>;

/// A scheduler whose jobs go by their place, so that there is one copy of `schedule` for all.
trait AnyScheduler<'a> {
    fn new_worker(&mut self) -> AnyWorker<'a>;
    fn start(&mut self, job: usize) -> bool;
    fn work(&mut self, job: usize);
    fn end(&mut self, job: usize) -> Result<()>;
}

struct Slots<'a, F: Scheduler> {
    scheduler: &'a mut F,
    own: F::Worker,
    jobs: &'a [Mutex<JobOf<F>>],
    finished: &'a Mutex<Option<F::Worker>>,
}

impl<'a, F: Scheduler> AnyScheduler<'a> for Slots<'a, F> {
    fn new_worker(&mut self) -> AnyWorker<'a> {
        let (mut worker, Self { jobs, finished, .. }) = (Some(self.scheduler.new_worker()), &*self);
        let (jobs, finished) = (*jobs, *finished);
        Box::new(move |job| match job {
            Some(job) => worker.iter_mut().for_each(|it| it.work(&mut lock(&jobs[job]))),
            None => worker.take().into_iter().for_each(|it| merge_finished(it, finished)),
        })
    }

    fn start(&mut self, job: usize) -> bool {
        self.scheduler.start(&mut lock(&self.jobs[job]))
    }

    fn work(&mut self, job: usize) {
        self.own.work(&mut lock(&self.jobs[job]));
    }

    fn end(&mut self, job: usize) -> Result<()> {
        self.scheduler.end(&mut lock(&self.jobs[job]))
    }
}

fn schedule(jobs: &mut dyn AnyScheduler<'_>, most_threads: usize) -> Result<()> {
    for _ in 0..if most_threads > 1 { UNSHARED_JOBS } else { usize::MAX } {
        if !jobs.start(0) {
            return Ok(());
        }
        jobs.work(0);
        jobs.end(0)?;
    }
    thread::scope(|scope| {
        let ((queue, queued), (report, reports)) = (unbounded(), unbounded());
        // The jobs that have started and not ended, in order, and whether each is done.
        let mut open: VecDeque<(usize, bool)> = VecDeque::new();
        let mut free = Vec::from_iter((0..=JOBS_PER_THREAD * most_threads).rev());
        let (mut threads, mut has_more) = (1, true);
        // The rest of this thread's time is serial. `benches/peers` reads the figure.
        let mut shared = Stopwatch::new("in shared jobs, or waiting for them");
        loop {
            while has_more
                && open.len() <= JOBS_PER_THREAD * threads
                && let Some(job) = free.pop()
            {
                has_more = jobs.start(job);
                if has_more {
                    queue.send(job).ok();
                    open.push_back((job, false));
                }
            }
            let done = if let Ok(report) = reports.try_recv() {
                report
            } else if let Some((job, _)) = open.pop_front_if(|job| job.1) {
                jobs.end(job)?;
                free.push(job);
                continue;
            } else if let Ok(job) = queued.try_recv() {
                // A worker may keep much, so one starts only when the others cannot keep up.
                if threads < most_threads && !queued.is_empty() {
                    let (mut worker, queued, report) =
                        (jobs.new_worker(), queued.clone(), report.clone());
                    let work = move || {
                        for job in queued {
                            let done = catch_unwind(AssertUnwindSafe(|| worker(Some(job))));
                            report.send(done.map(|()| job)).ok();
                        }
                        worker(None);
                    };
                    threads +=
                        usize::from(thread::Builder::new().spawn_scoped(scope, work).is_ok());
                }
                shared.time(|| jobs.work(job));
                Ok(job)
            } else if !open.is_empty()
                && let Ok(report) = shared.time(|| reports.recv())
            {
                report
            } else {
                return Ok(());
            };
            let done = done.unwrap_or_else(|panic| resume_unwind(panic));
            open.iter_mut().filter(|job| job.0 == done).for_each(|job| job.1 = true);
        }
    })
}
