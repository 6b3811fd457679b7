//! The count of memory against its limit.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::fault::FaultKind;
use crate::stop::{Outcome, Stop};

#[derive(Debug)]
struct Account {
    limit: u64,
    used: AtomicU64,
}

/// One user's part of the memory, which it gives back when it is dropped.
#[derive(Debug)]
pub(crate) struct Budget {
    account: Arc<Account>,
    taken: u64,
    /// The part of that which only finding hazards needs.
    aside: u64,
}

impl Budget {
    pub fn new(limit: u64) -> Self {
        let used = AtomicU64::new(0);
        Self {
            account: Arc::new(Account { limit, used }),
            taken: 0,
            aside: 0,
        }
    }

    /// Another user's part of the same memory.
    pub fn share(&self) -> Self {
        Self {
            account: Arc::clone(&self.account),
            taken: 0,
            aside: 0,
        }
    }

    pub fn limit(&self) -> u64 {
        self.account.limit
    }

    /// What has been taken, without what only finding hazards needs.
    pub fn taken(&self) -> u64 {
        self.taken - self.aside
    }

    /// Takes so many bytes more, and says whether they were there.
    #[must_use]
    pub fn take(&mut self, bytes: u64) -> bool {
        let Account { limit, used } = &*self.account;
        let add = |used: u64| used.checked_add(bytes).filter(|sum| sum <= limit);
        let taken = used.try_update(Ordering::Relaxed, Ordering::Relaxed, add);
        if taken.is_ok() {
            self.taken += bytes;
        }
        taken.is_ok()
    }

    /// Takes memory for something that a running thread needs.
    pub fn take_for(&mut self, bytes: u64, what: &str) -> Outcome {
        if self.take(bytes) {
            return Ok(());
        }
        let message = format!(
            "{what} would take the memory past the limit of {} bytes",
            self.limit()
        );
        Err(Stop::fault(FaultKind::MemoryLimit, message))
    }

    /// Takes memory for finding hazards, and says whether it was there.
    #[must_use]
    pub fn take_aside(&mut self, bytes: u64) -> bool {
        self.take_aside_for(bytes).is_ok()
    }

    /// Takes memory that finding the hazards of a running thread needs.
    pub fn take_aside_for(&mut self, bytes: u64) -> Outcome {
        if bytes > 0 {
            self.take_for(bytes, "finding hazards")?;
            self.aside += bytes;
        }
        Ok(())
    }

    pub fn give_back(&mut self, bytes: u64) {
        self.taken -= bytes;
        self.account.used.fetch_sub(bytes, Ordering::Relaxed);
    }
}

impl Drop for Budget {
    fn drop(&mut self) {
        self.give_back(self.taken);
    }
}
