//! The hazards of one kernel, whose statements are still spans.

use ptxgen_syntax::Span;

use crate::hazard::HazardKind;

/// A kernel gets at most so many warnings of each kind, and one note.
const MOST_WARNINGS: usize = 16;

pub(crate) struct Finding {
    pub kind: HazardKind,
    pub is_tolerated: bool,
    pub at: Span,
    pub other: Option<Span>,
    /// The message is the statement `at`, then this, and then the other statement.
    pub claim: String,
    pub cure: String,
}

#[derive(Default)]
pub(super) struct Findings(Vec<Finding>);

impl Findings {
    /// Keeps a finding, unless it mostly repeats an earlier one.
    pub fn add(&mut self, finding: Finding) {
        let is_alike =
            |it: &&Finding| (it.kind, it.is_tolerated) == (finding.kind, finding.is_tolerated);
        let mut alike = self.0.iter().filter(is_alike);
        let most = if finding.is_tolerated {
            1
        } else {
            MOST_WARNINGS
        };
        // Each early load needs its own decision, although all precede the same wait.
        let counts_other = finding.other.is_some() && finding.kind != HazardKind::Race;
        let repeats =
            |it: &Finding| it.at == finding.at || (counts_other && it.other == finding.other);
        if alike.clone().count() < most && !alike.any(repeats) {
            self.0.push(finding);
        }
    }

    pub fn into_list(mut self) -> Vec<Finding> {
        let warnings = self.0.iter().filter(|it| !it.is_tolerated);
        let warned: Vec<Span> = warnings.map(|it| it.at).collect();
        self.0
            .retain(|it| !it.is_tolerated || !warned.contains(&it.at));
        self.0
    }
}
