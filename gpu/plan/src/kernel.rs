//! Packs calls into kernels.

use ptxgen_isa_model::Form;
use ptxgen_probe::Setting;
use serde::Serialize;

use crate::call::Call;
use crate::scene;

/// A kernel is long enough at about this many registers of operands.
const WORDS_IN_A_KERNEL: usize = 600;

#[derive(Debug, Clone, Serialize)]
pub struct Kernel<'a> {
    pub name: String,
    attributes: &'static str,
    /// A launch picks one call by its place.
    #[serde(rename = "cases")]
    pub calls: Vec<Call<'a>>,
}

impl<'a> Kernel<'a> {
    pub fn single(name: String, call: Call<'a>) -> Self {
        Self {
            name,
            attributes: scene::of(call.form).attributes.as_str(),
            calls: vec![call],
        }
    }

    /// Kernels `k0`, `k1` and so on, in which the calls keep their order.
    pub fn pack(calls: impl IntoIterator<Item = Call<'a>>) -> Vec<Self> {
        let mut kernels: Vec<Self> = Vec::new();
        for call in calls {
            let next = Self::single(format!("k{}", kernels.len()), call);
            match kernels.last_mut() {
                Some(last) if last.words() < WORDS_IN_A_KERNEL && last.goes_with(&next) => {
                    last.calls.extend(next.calls)
                }
                _ => kernels.push(next),
            }
        }
        kernels
    }

    /// A measure of the time that the kernel takes to compile.
    pub fn words(&self) -> usize {
        self.calls
            .iter()
            .map(|call| 1 + call.input_words() + call.result_words)
            .sum()
    }

    /// Whether the kernel needs a cubin of its own.
    pub fn is_alone(&self) -> bool {
        scene::of(self.calls[0].form).alone
    }

    fn goes_with(&self, other: &Self) -> bool {
        let key = |form: &Form| (form.rule.section, Setting::of(form));
        !self.is_alone()
            && !other.is_alone()
            && self.attributes == other.attributes
            && key(self.calls[0].form) == key(other.calls[0].form)
    }
}
