//! The hazards that a module's control flow shows, as diagnostics.

use ptxgen_check::check::{Code, Finding, Severity};
use ptxgen_check::reader::Lines;
use ptxgen_hazards::{Hazard, HazardKind, Site};

use super::diagnostic::Diagnostic;

pub(super) fn diagnostics(text: &str, lines: &Lines<'_>) -> Vec<Diagnostic> {
    let hazards = ptxgen_hazards::find(text).into_iter();
    hazards.map(|it| diagnostic(it, lines)).collect()
}

fn diagnostic(hazard: Hazard, lines: &Lines<'_>) -> Diagnostic {
    let code = match hazard.kind {
        HazardKind::Race => Code::Race,
        HazardKind::Proxy => Code::Proxy,
        HazardKind::InFlight => Code::InFlight,
        HazardKind::Mbarrier => Code::Mbarrier,
        HazardKind::Address => Code::Address,
    };
    let (message, site) = (hazard.message(Site::to_string), hazard.site);
    let mut finding = Finding::new(code, Some(&site.spelling), message, &[site.offset]);
    if hazard.is_tolerated {
        finding.severity = Severity::Note;
    }
    Diagnostic {
        source: site.source,
        other: hazard.other,
        ..Diagnostic::new(&finding, site.offset, lines)
    }
}
