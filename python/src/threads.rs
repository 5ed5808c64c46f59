//! Runs work beside the interpreter, which waits without its lock and listens for Ctrl-C.
//!
//! Each call borrows a whole pool. In a shared one, a thread of a short run could take up a long run while it waits, and
//! then the short one could neither end nor be stopped. Rayon's global pool would not survive a fork either.

use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use rumple::{Message, Monitor};

use crate::errors;

const BETWEEN_SIGNAL_CHECKS: Duration = Duration::from_millis(20);
/// Work that has been cancelled gets so long to remove its drafts. Then it ends by itself, with no one waiting.
const TIME_TO_STOP: Duration = Duration::from_secs(1);
/// No less than the program's main thread has. Only the part that is used takes memory.
const STACK_BYTES: usize = 8 << 20;
const MOST_IDLE_POOLS: usize = 4;

struct IdlePools {
    process: u32,
    pools: Vec<ThreadPool>,
}

/// It is locked only under the interpreter's lock, so no fork finds it locked.
fn idle_pools(_: Python) -> MutexGuard<'static, IdlePools> {
    static IDLE: Mutex<IdlePools> = Mutex::new(IdlePools {
        process: 0,
        pools: Vec::new(),
    });
    let mut idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner);
    let process = std::process::id();
    if idle.process != process {
        // Their threads stayed in the parent, and may have held the locks that dropping them would take.
        std::mem::forget(std::mem::take(&mut idle.pools));
        idle.process = process;
    }
    idle
}

fn borrow_pool(py: Python) -> PyResult<ThreadPool> {
    let idle = idle_pools(py).pools.pop();
    let builder = ThreadPoolBuilder::new().stack_size(STACK_BYTES);
    let pool = idle.map_or_else(|| builder.thread_name(|_| "rumple".into()).build(), Ok);
    pool.map_err(|cause| errors::Error::new_err(format!("cannot start threads: {cause}")))
}

fn return_pool(py: Python, pool: ThreadPool) {
    let pools = &mut idle_pools(py).pools;
    if pools.len() < MOST_IDLE_POOLS {
        pools.push(pool);
    }
}

/// An exception from a signal's handler cancels `monitor`, and is passed on.
pub fn run<T: Send + 'static>(
    py: Python,
    monitor: &Monitor,
    work: impl FnOnce() -> rumple::Result<T> + Send + 'static,
) -> PyResult<T> {
    let pool = borrow_pool(py)?;
    let (sender, mut receiver) = sync_channel(1);
    pool.spawn(move || drop(sender.send(catch_unwind(AssertUnwindSafe(work)))));
    let outcome = loop {
        match wait(py, &mut receiver, BETWEEN_SIGNAL_CHECKS) {
            Ok(outcome) => break outcome,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Err(errors::internal("a thread ended")),
        }
        if let Err(interrupt) = py.check_signals() {
            monitor.cancel();
            let _ = wait(py, &mut receiver, TIME_TO_STOP);
            return Err(interrupt);
        }
    };
    return_pool(py, pool);
    let result = outcome.map_err(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str);
        errors::internal(
            message
                .or(panic.downcast_ref().copied())
                .unwrap_or("a panic"),
        )
    })?;
    result.map_err(errors::raised)
}

fn wait<T: Send>(
    py: Python,
    receiver: &mut Receiver<T>,
    time: Duration,
) -> Result<T, RecvTimeoutError> {
    py.detach(move || receiver.recv_timeout(time))
}

/// A value that is dropped on a deep stack. A shader's tree is freed by recursion, for which that of a Python thread may
/// be too small.
pub struct Deep<T: Send + 'static>(Option<T>);

impl<T: Send> From<T> for Deep<T> {
    fn from(value: T) -> Self {
        Self(Some(value))
    }
}

impl<T: Send> Deref for Deep<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().expect("it is there until it is dropped")
    }
}

impl<T: Send> Drop for Deep<T> {
    fn drop(&mut self) {
        let value = self.0.take();
        if rayon::current_thread_index().is_some() {
            return drop(value);
        }
        Python::try_attach(|py| {
            if let Ok(pool) = borrow_pool(py) {
                // It waits, so that a loop does not ask for more memory before it has this back.
                pool.install(|| drop(value));
                return_pool(py, pool);
            }
        });
    }
}

/// Collects what a call has to say.
#[pyclass(frozen, module = "rumple._native")]
pub struct NativeMonitor(pub Monitor);

#[pymethods]
impl NativeMonitor {
    #[new]
    fn new() -> Self {
        Self(Monitor::new())
    }

    fn take_messages(&self) -> Vec<(&'static str, String)> {
        let tagged = |message| match message {
            Message::Printed(text) => Some(("printed", text)),
            Message::Warning(text) => Some(("warning", text)),
            Message::Note(text) => Some(("note", text)),
            _ => None,
        };
        let messages = self.0.take_messages();
        messages.into_iter().filter_map(tagged).collect()
    }
}
