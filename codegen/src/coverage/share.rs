//! How many forms have some property, counted in two ways so that the largest instructions do not
//! decide it.

use itertools::Itertools;
use serde::Serialize;

#[derive(Default, Serialize)]
pub(super) struct Share {
    forms: usize,
    out_of: usize,
    /// The share in percent, with each form counting alike.
    of_forms: String,
    /// The share in percent, with each instruction counting alike.
    by_instruction: String,
}

impl Share {
    /// Takes each instruction's count, and what that is out of.
    pub fn of(counts: &[(usize, usize)]) -> Self {
        // Rounded down, so that only all reads as 100.
        let percent = |share: f64| format!("{:.1}", (share * 1000.0 + 1e-9).floor() / 10.0);
        let shares = counts
            .iter()
            .filter(|(_, out_of)| *out_of > 0)
            .map(|&(forms, out_of)| forms as f64 / out_of as f64);
        let shares = shares.collect_vec();
        let forms: usize = counts.iter().map(|&(forms, _)| forms).sum();
        let out_of: usize = counts.iter().map(|&(_, out_of)| out_of).sum();
        if out_of == 0 {
            return Self::default();
        }
        let by_instruction = percent(shares.iter().sum::<f64>() / shares.len() as f64);
        Self {
            forms,
            out_of,
            of_forms: percent(forms as f64 / out_of as f64),
            by_instruction,
        }
    }
}
