//! Turns samples into stacks. Each thread has one of these, with a tree of its own.

use super::gaps::Gaps;
use super::sites::{Address, Role, SiteId, Sites};
use crate::collapse::linux_perf::names::is_java;
use crate::collapse::linux_perf::off_cpu;
use crate::collapse::linux_perf::options::Options;
use crate::diagnostics::{Error, Result};
use crate::engine::samples::OpenStack;
use crate::engine::{Builder, Time, Worker};
use crate::model::StackEnd;
use crate::recording::perf::file::{Mode, Sample};
use crate::recording::perf::machine::Moment;
use crate::recording::perf::symbols::Search;
use crate::recording::perf::unwind::{Processor, State, Stop};

pub(super) struct Task {
    pub sample: Sample,
    pub moment: Moment,
    /// `None` if the sample has no registers to unwind with.
    pub processor: Option<&'static Processor>,
    pub has_stack_dump: bool,
    /// Whether its own address is its frame, where it has no chain.
    pub has_own_frame: bool,
    pub period: u64,
    /// In the main metric.
    pub weight: u64,
}

#[derive(Default)]
pub(super) struct SampleJob {
    pub tasks: Vec<Task>,
    /// The time of the recording's first sample.
    pub first_ns: Option<i64>,
    pub error: Option<Error>,
}

pub(super) struct Folding<'a, 'o> {
    pub out: Builder<'o>,
    pub gaps: Gaps,
    /// From taking over another's work.
    pub error: Option<Error>,
    sites: Sites<'a>,
    stack: OpenStack,
    name: Vec<u8>,
}

fn digits<N: itoa::Integer>(number: Option<N>, buffer: &mut itoa::Buffer) -> &[u8] {
    number.map_or("", |number| buffer.format(number)).as_bytes()
}

impl Task {
    #[inline]
    fn locate(&self, mode: Mode, value: u64, role: Role) -> Address<'_> {
        let mapping = match mode {
            Mode::Kernel => self.moment.kernel.find(value),
            Mode::User => self.moment.user.find(value),
            Mode::Guest | Mode::Other => None,
        };
        // A kernel's chain also has interrupted addresses, and nothing marks them.
        let role = if mode == Mode::User { role } else { Role::Interrupted };
        let is_java = self.moment.thread_name.as_deref().is_some_and(is_java);
        Address { value, mapping, role, is_java }
    }
}

impl<'a, 'o> Folding<'a, 'o> {
    pub fn new(options: &'a Options, search: &'a Search, out: Builder<'o>) -> Self {
        let (sites, stack) = (Sites::new(options, search), OpenStack::default());
        Self { out, gaps: Gaps::default(), error: None, sites, stack, name: Vec::new() }
    }

    #[inline]
    fn push(&mut self, address: Address<'_>, task: &Task) -> Result<SiteId> {
        let is_leaf = self.stack.is_empty();
        let site = self.sites.push(address, &mut self.stack, &mut self.out.stacks)?;
        if is_leaf && !self.sites.get(site).has_symbol {
            self.gaps.add_unnamed(address.mapping.map(|mapping| &mapping.module), task.weight);
        }
        Ok(site)
    }

    /// The frames that the kernel found.
    fn push_chain(&mut self, task: &Task) -> Result<()> {
        let mut chain = task.sample.chain().peekable();
        while let Some((mode, value, is_first)) = chain.next() {
            let address = task.locate(
                mode,
                value,
                if is_first { Role::Interrupted } else { Role::ReturnInChain },
            );
            let site = self.push(address, task)?;
            // A leaf function has no frame record on AArch64, so the chain misses its caller.
            if is_first
                && mode == Mode::User
                && let Some(processor) = task.processor
                && let Some(caller) = processor.link_register(&task.sample)
                && chain.peek().is_none_or(|next| next.1 != caller)
                && self.sites.rule(site, address, processor).keeps_link_register(processor)
            {
                self.push(task.locate(mode, caller, Role::ReturnInChain), task)?;
            }
        }
        Ok(())
    }

    fn push_unwound(&mut self, mut state: State<'_>, task: &Task) -> Result<()> {
        let mut address = task.locate(Mode::User, state.address, Role::Interrupted);
        let stop = loop {
            let site = self.push(address, task)?;
            let step = if task.sample.is_64_bit {
                self.sites.step(site, address, &mut state)
            } else {
                Err(Stop::Lost)
            };
            let role = if state.is_return { Role::ReturnUnwound } else { Role::Interrupted };
            address = task.locate(Mode::User, state.address, role);
            match step {
                Ok(()) if address.mapping.is_some() => {}
                Ok(()) => break Stop::Lost,
                Err(stop) => break stop,
            }
        };
        if stop != Stop::Outermost {
            self.gaps.add_incomplete(stop, task.weight);
            self.push(Address::UNKNOWN, task)?;
        }
        Ok(())
    }

    /// Where the stack starts, and the frame for its thread.
    fn root(&mut self, Task { sample, moment, .. }: &Task) -> Result<StackEnd> {
        let Self { out, sites, name, .. } = self;
        let mut buffers = [itoa::Buffer::new(); 3];
        let [pid, tid, cpu] = &mut buffers;
        let pid = digits(sample.task.map(|task| task.0), pid);
        let tid = digits(sample.task.map(|task| task.1), tid);
        let comm = match (moment.thread_name.as_deref(), tid) {
            (Some(name), _) => name,
            (None, b"") => b"",
            (None, b"0") => b"swapper",
            (None, _) => {
                name.clear();
                name.extend(b":".iter().chain(tid));
                &name[..]
            }
        };
        if out.request().wants_threads() {
            let labels = [("pid", pid), ("tid", tid), ("cpu", digits(sample.cpu, cpu))];
            sites.cache.floor = out.root(comm, &labels)?;
        }
        let stacks = &mut out.stacks;
        let (root, mut at) =
            (sites.namer.root([comm, pid, tid], &mut sites.cache, stacks)?, sites.cache.floor);
        sites.cache.descend(&mut at, root, stacks).map(|()| at)
    }

    fn fold(&mut self, task: &Task) -> Result<()> {
        let Task { sample, period, .. } = task;
        self.push_chain(task)?;
        // A thread that is starting or ending has registers, and no stack.
        if task.has_stack_dump
            && (self.stack.is_empty() || !sample.stack().is_empty())
            && let Some(state) = task.processor.and_then(|it| State::new(it, sample))
        {
            self.push_unwound(state, task)?;
        }
        if let Some(ip) = sample.ip.filter(|_| task.has_own_frame && self.stack.is_empty()) {
            self.push(task.locate(sample.mode(), ip, Role::Interrupted), task)?;
        }
        let root = self.root(task)?;
        let (stacks, cache) = (&mut self.out.stacks, &self.sites.cache);
        let mut node = self.stack.close(root, cache, stacks)?;
        if node == cache.floor.node {
            node = stacks.unknown_below(node)?;
        }
        off_cpu::add_sample(node, *period, sample.time_ns, &mut self.out)
    }
}

impl Worker for Folding<'_, '_> {
    type Job = SampleJob;

    fn work(&mut self, job: &mut SampleJob) {
        self.stack.clear();
        self.out.start_clock(&job.first_ns.map_or(Time::Unknown, Time::At));
        job.error = job.tasks.iter().try_for_each(|task| self.fold(task)).err();
    }

    fn absorb(&mut self, other: Self) {
        self.gaps.join(other.gaps);
        self.error = self.error.take().or(other.error).or(self.out.join(other.out).err());
    }
}
