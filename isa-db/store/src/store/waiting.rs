//! Tells a user why a command stands still.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

/// How long a wait for a file may last with nothing said.
const SILENCE: Duration = Duration::from_secs(3);

/// What to do when a file keeps a command waiting. The default does nothing.
#[derive(Clone, Default)]
pub struct OnWait(Option<Arc<dyn Fn() + Send + Sync>>);

impl OnWait {
    pub fn new(tell: impl Fn() + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(tell)))
    }

    /// Runs `work`, which takes a lock. Another thread watches the clock, since on some network file systems even a
    /// try for a lock does not return.
    pub fn during<T>(&self, work: impl FnOnce() -> T) -> T {
        let Some(tell) = &self.0 else {
            return work();
        };
        std::thread::scope(|scope| {
            let (_running, has_ended) = mpsc::channel::<()>();
            // With no thread to spare, the wait is only silent.
            let _ = std::thread::Builder::new().spawn_scoped(scope, move || {
                if has_ended.recv_timeout(SILENCE) == Err(RecvTimeoutError::Timeout) {
                    tell();
                }
            });
            work()
        })
    }
}
