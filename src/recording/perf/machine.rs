//! The recorded machine at one moment: its threads, their names and their memory.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use ahash::HashMap;

use super::file::{Description, Identity, Mapped, Mode, SideBand};
use super::memory::{Mapping, Memory};
use super::modules::Modules;
use super::symbols::{KERNEL_NAME, Kernel, Origin};

/// A thread is still sampled for a moment after its exit is recorded.
const EXITED_THREADS_KEPT: usize = 4096;
/// The functions that boot the kernel lie after its mapping, and are in the idle thread's stack.
const BOOT_CODE_REACH: u64 = 64 << 20;

#[derive(Clone, Default)]
struct Thread {
    name: Option<Arc<[u8]>>,
    /// Shared by the threads of a process.
    memory: Rc<RefCell<Arc<Memory>>>,
    /// Which exit was its own, counted from 1. An id may be used again.
    exit: u64,
}

/// What a sample needs of the moment at which it was taken.
#[derive(Clone)]
pub(crate) struct Moment {
    /// `None` if the recording does not say.
    pub thread_name: Option<Arc<[u8]>>,
    pub user: Arc<Memory>,
    pub kernel: Arc<Memory>,
}

#[derive(Default)]
pub(crate) struct Machine {
    threads: HashMap<i32, Thread>,
    exited: VecDeque<(i32, u64)>,
    exits: u64,
    kernel_memory: Arc<Memory>,
    pub kernel: Kernel,
    pub modules: Modules,
    /// The kernel may count a loss both ways.
    lost: [u64; 2],
}

impl Machine {
    fn thread(&mut self, (pid, tid): (i32, i32)) -> &mut Thread {
        if pid != tid && !self.threads.contains_key(&tid) {
            let memory = self.threads.entry(pid).or_default().memory.clone();
            self.threads.insert(tid, Thread { memory, ..Thread::default() });
        }
        self.threads.entry(tid).or_default()
    }

    #[inline]
    pub fn moment(&mut self, task: Option<(i32, i32)>) -> Moment {
        let kernel = self.kernel_memory.clone();
        let thread = self.thread(task.unwrap_or((-1, -1)));
        Moment { thread_name: thread.name.clone(), user: thread.memory.borrow().clone(), kernel }
    }

    pub fn lost_samples(&self) -> u64 {
        self.lost[0].max(self.lost[1])
    }

    pub fn see(&mut self, change: SideBand<'_>, time_ns: u64, description: &Description) {
        match change {
            SideBand::Mapped(mapped) => self.map(mapped, time_ns, description),
            // After an exec, the old mappings stay until they are replaced, as they do in perf.
            SideBand::Named { task, name } => {
                let thread = self.thread(task);
                (thread.name, thread.exit) = (Some(name.trim_ascii().into()), 0);
            }
            SideBand::Forked { task: (pid, tid), parent, copies_memory } => {
                let mut child = Thread { exit: 0, ..self.thread(parent).clone() };
                if pid != parent.0 {
                    let memory = copies_memory.then(|| child.memory.borrow().clone());
                    child.memory = Rc::new(memory.unwrap_or_default().into());
                }
                self.threads.insert(tid, child);
            }
            // Off-CPU time is written at the end of the recording, long after its threads are gone.
            SideBand::Exited { .. } if description.attributes.iter().any(|it| it.is_off_cpu()) => {}
            SideBand::Exited { tid } => self.exit(tid),
            SideBand::KernelCode { addresses, name: None } => self.kernel_memory.unmap(&addresses),
            SideBand::KernelCode { addresses, name: Some(name) } => {
                // The brackets of a module's name mark it as the kernel's.
                let module = self.modules.make(b"[bpf]", Origin::Function(name.into()));
                self.kernel_memory.map(Mapping { addresses, shift: 0, module });
            }
            SideBand::LostRecords(count) => self.lost[0] = self.lost[0].saturating_add(count),
            SideBand::LostSamples(count) => self.lost[1] = self.lost[1].saturating_add(count),
            SideBand::Other => {}
        }
    }

    fn map(&mut self, mut mapped: Mapped<'_>, time_ns: u64, description: &Description) {
        match mapped.mode {
            Mode::Kernel => {
                if let Some(anchor) = mapped.path.strip_prefix(KERNEL_NAME) {
                    self.kernel.anchor = (anchor.to_vec(), mapped.offset);
                    if let Identity::Build(id) = mapped.identity {
                        self.kernel.build_id = Some(id);
                    }
                    mapped.addresses.end = match mapped.addresses.end {
                        // perf was not allowed to see where the kernel is.
                        0 => u64::MAX,
                        end => end.saturating_add(BOOT_CODE_REACH),
                    };
                }
                self.kernel_memory.map(self.modules.mapping(mapped, time_ns, description));
            }
            Mode::User if mapped.is_code => {
                let memory = self.thread(mapped.task).memory.clone();
                memory.borrow_mut().map(self.modules.mapping(mapped, time_ns, description));
            }
            Mode::User => self.thread(mapped.task).memory.borrow_mut().unmap(&mapped.addresses),
            Mode::Guest | Mode::Other => {}
        }
    }

    fn exit(&mut self, tid: i32) {
        let Some(thread) = self.threads.get_mut(&tid) else { return };
        self.exits += 1;
        thread.exit = self.exits;
        self.exited.push_back((tid, self.exits));
        if self.exited.len() > EXITED_THREADS_KEPT
            && let Some((tid, exit)) = self.exited.pop_front()
            && self.threads.get(&tid).is_some_and(|thread| thread.exit == exit)
        {
            self.threads.remove(&tid);
        }
    }
}
