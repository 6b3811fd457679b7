//! Shows the library's notices and progress on standard error. The bar shows only on a terminal.

use std::sync::{Mutex, PoisonError};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use ptxgen::notices::Event;
use ptxgen_check::check::Severity;

use crate::output;

#[derive(Default)]
pub struct Watcher {
    /// The bar of the stage that is running.
    bar: Mutex<Option<ProgressBar>>,
}

impl Watcher {
    pub fn show(&self, event: Event<'_>) {
        let mut bar = self.bar.lock().unwrap_or_else(PoisonError::into_inner);
        let Event::Step { stage, done, total } = event else {
            // Dropping the bar clears its line.
            *bar = None;
            return print(event);
        };
        let running = bar.get_or_insert_with(new_bar);
        running.set_message(stage.to_owned());
        running.set_length(total as u64);
        running.set_position(done as u64);
        if done == total {
            // In a log, a line for each stage stands in for the bar.
            if total > 0 && running.is_hidden() {
                output::progress(&format!("{stage}: done after {:.0?}", running.elapsed()));
            }
            *bar = None;
        }
    }
}

fn print(event: Event<'_>) {
    match event {
        Event::Notice(notice) => match notice.severity {
            Severity::Error => output::error(&notice.message),
            Severity::Warning => output::warn(&notice.message),
            Severity::Note => output::note(&notice.message),
        },
        Event::Status(sentence) => output::progress(sentence),
        Event::Step { .. } => {}
    }
}

fn new_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{msg:10} {wide_bar} {pos}/{len} {elapsed}");
    ProgressBar::no_length()
        .with_style(style.expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear)
}
