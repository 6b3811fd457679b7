//! The threads that the library's work runs on, while Python's other threads go on.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;
use std::{panic, process, thread};

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::Error;

/// The library gets as much stack as a program's main thread has.
const STACK_BYTES: usize = 8 << 20;
/// Signals are looked for this often.
const PATIENCE: Duration = Duration::from_millis(50);

/// A panic has already become an exception, so the lock's holder need not hear of it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// This process's pool. rayon's own would have no threads after a `fork`, which `multiprocessing` makes.
///
/// Take any lock before entering the pool. A thread of the pool that waits runs other jobs, which may want that lock.
pub fn pool() -> PyResult<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);
    let mut known = lock(&POOL);
    if let Some((owner, pool)) = *known
        && owner == process::id()
    {
        return Ok(pool);
    }
    let pool = ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
    let pool = pool.map_err(|error| Error::new_err(format!("cannot start threads: {error}")))?;
    let pool = &*Box::leak(Box::new(pool));
    *known = Some((process::id(), pool));
    Ok(pool)
}

/// Runs work that uses the database. Such calls take turns, and each uses all the cores.
pub fn in_turn<T: Send>(py: Python<'_>, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    static TURN: Mutex<()> = Mutex::new(());
    let pool = pool()?;
    Ok(py.detach(|| {
        let _turn = lock(&TURN);
        pool.install(work)
    }))
}

/// Runs work on another thread. If a signal's handler raises an exception, as Ctrl-C's does, this sets `stop`, waits for
/// the work to end, and gives that exception.
pub fn until_signal<T: Send>(
    py: Python<'_>,
    stop: &AtomicBool,
    work: impl FnOnce() -> T + Send,
) -> PyResult<T> {
    py.detach(|| {
        thread::scope(|scope| {
            let (running, ended) = mpsc::channel::<()>();
            let worker = thread::Builder::new().spawn_scoped(scope, move || {
                let _running = running;
                work()
            })?;
            while ended.recv_timeout(PATIENCE) == Err(mpsc::RecvTimeoutError::Timeout) {
                if let Err(signal) = Python::attach(|py| py.check_signals()) {
                    stop.store(true, Ordering::Relaxed);
                    return Err(signal);
                }
            }
            Ok(worker.join().unwrap_or_else(|it| panic::resume_unwind(it)))
        })
    })
}
