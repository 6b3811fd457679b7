use ptxgen_isa_model::Version;

use crate::limits::{MAX_NESTING, MAX_PAGE_BYTES};

const SAVE_IT: &str = "save NVIDIA's single-page HTML manual, parallel-thread-execution/index.html";

/// Why a whole page is refused.
#[derive(Debug, thiserror::Error)]
pub enum PageError {
    #[error("it is {0}, not HTML; {SAVE_IT}")]
    NotHtml(&'static str),
    #[error("it is no PTX manual: its title does not name a PTX ISA version; {SAVE_IT}")]
    NoManual,
    #[error("it is no whole PTX manual: it lacks {0}; {SAVE_IT}")]
    Lacks(&'static str),
    #[error("it is cut short; fetch or save it again")]
    CutShort,
    #[error(
        "it is the manual of PTX ISA {found}, not {wanted}; pass --isa {found}, or the page of {wanted}"
    )]
    OtherVersion { found: Version, wanted: Version },
    #[error(
        "it is over the limit of {} MB, and the manual has about 4; {SAVE_IT}",
        MAX_PAGE_BYTES / 1_000_000
    )]
    TooLarge,
    #[error("its elements nest over {MAX_NESTING} deep, which no manual's do; {SAVE_IT}")]
    TooDeep,
}
