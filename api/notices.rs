//! What a method has to say beside its result.

use std::sync::{Arc, Mutex, PoisonError};

use ptxgen_check::check::Severity;
use serde::Serialize;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Notice {
    pub severity: Severity,
    pub message: String,
}

/// Something that happens while a method runs.
#[derive(Debug, Clone, Copy)]
pub enum Event<'a> {
    /// A notice, which the method's answer or error will hold too.
    Notice(&'a Notice),
    /// A sentence on what the method is doing now.
    Status(&'a str),
    /// How much of a stage of the work is done. The stage ends when `done` reaches `total`.
    Step {
        stage: &'a str,
        done: usize,
        total: usize,
    },
}

pub(crate) type Watcher = Arc<dyn Fn(Event<'_>) + Send + Sync>;

/// Collects the notices of one call. Its clones share them.
#[derive(Clone)]
pub struct Notices {
    given: Arc<Mutex<Vec<Notice>>>,
    watcher: Watcher,
}

impl Notices {
    pub(crate) fn new(watcher: Watcher) -> Self {
        Self {
            given: Arc::default(),
            watcher,
        }
    }

    pub fn warn(&self, message: impl Into<String>) {
        self.add(Severity::Warning, message.into());
    }

    pub fn note(&self, message: impl Into<String>) {
        self.add(Severity::Note, message.into());
    }

    /// Adds a notice, unless the call has given the same one already.
    pub fn add(&self, severity: Severity, message: String) {
        let notice = Notice { severity, message };
        let mut given = self.given.lock().unwrap_or_else(PoisonError::into_inner);
        if !given.contains(&notice) {
            (self.watcher)(Event::Notice(&notice));
            given.push(notice);
        }
    }

    pub fn status(&self, sentence: &str) {
        (self.watcher)(Event::Status(sentence));
    }

    pub fn step(&self, stage: &str, done: usize, total: usize) {
        (self.watcher)(Event::Step { stage, done, total });
    }

    pub(crate) fn take(&self) -> Vec<Notice> {
        std::mem::take(&mut self.given.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
