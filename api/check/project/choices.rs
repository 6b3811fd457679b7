//! What the flags, a configuration or one of its overrides says.

use anyhow::Result;
use ptxgen_binaries::Driver;
use ptxgen_check::check::{Code, Severity};
use ptxgen_isa_model::Version;
use ptxgen_sources::{Define, Language};

use crate::check::policy::severities_of_flags;
use crate::check::request::CheckRequest;

/// A field that is `None` or empty leaves the choice to another layer.
#[derive(Debug, Clone, Default)]
pub struct Choices {
    pub targets: Option<Vec<String>>,
    pub ptx: Option<Version>,
    pub cuda: Option<Version>,
    pub driver: Option<Driver>,
    pub retarget: Option<bool>,
    /// The last mention of a macro counts.
    pub defines: Vec<Define>,
    /// The last mention of a code counts. A code with no severity is left out.
    pub severities: Vec<(Code, Option<Severity>)>,
    pub language: Option<Language>,
}

impl Choices {
    pub fn of_request(request: &CheckRequest) -> Result<Self> {
        Ok(Self {
            targets: (!request.targets.is_empty()).then(|| request.targets.clone()),
            ptx: request.ptx,
            cuda: request.cuda,
            driver: request.driver,
            retarget: request.retarget.then_some(true),
            defines: request.defines.clone(),
            severities: severities_of_flags(&request.allow, &request.deny)?,
            // The flag is only for some files, which the project picks.
            language: None,
        })
    }

    /// Lays the choices that win over these on top of them.
    pub fn overlay(&mut self, winner: &Self) {
        if winner.targets.is_some() {
            self.targets.clone_from(&winner.targets);
        }
        if winner.ptx.is_some() || winner.cuda.is_some() {
            (self.ptx, self.cuda) = (winner.ptx, winner.cuda);
        }
        self.driver = winner.driver.or(self.driver);
        self.retarget = winner.retarget.or(self.retarget);
        self.defines.extend_from_slice(&winner.defines);
        self.severities.extend_from_slice(&winner.severities);
        self.language = winner.language.or(self.language);
    }
}
