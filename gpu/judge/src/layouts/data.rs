//! Data that tells every position of a matrix apart, though a type may have only two values.

use fastrand::Rng;

/// A different number for each position. A round takes one digit of each.
pub struct Codes {
    base: usize,
    digits: u32,
    codes: Vec<usize>,
}

impl Codes {
    pub fn new(positions: usize, base: usize, random: &mut Rng) -> Self {
        let digits = (positions - 1).max(1).ilog(base) + 1;
        let mut codes: Vec<usize> = (0..base.pow(digits)).collect();
        random.shuffle(&mut codes);
        codes.truncate(positions);
        Self {
            base,
            digits,
            codes,
        }
    }

    /// How many rounds it takes until any two positions have differed.
    pub fn rounds(&self) -> usize {
        self.digits as usize
    }

    /// A value below the base for each position.
    pub fn in_round(&self, round: usize) -> impl Iterator<Item = usize> {
        let weight = self.base.pow(round as u32 % self.digits);
        self.codes.iter().map(move |code| code / weight % self.base)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn no_two_positions_agree_in_every_round() {
        for (positions, base) in [(256, 2), (257, 2), (128, 7), (64, 65536)] {
            let codes = Codes::new(positions, base, &mut Rng::with_seed(1));
            let rounds: Vec<Vec<_>> = (0..codes.rounds())
                .map(|round| codes.in_round(round).collect())
                .collect();
            let history = |position: usize| {
                rounds
                    .iter()
                    .map(|round| round[position])
                    .collect::<Vec<_>>()
            };
            assert_eq!(
                (0..positions).map(history).collect::<HashSet<_>>().len(),
                positions
            );
        }
    }
}
