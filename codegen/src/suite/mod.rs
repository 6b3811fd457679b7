//! Kernel crates that call forms through their wrappers, with operands from memory and results to memory.
//!
//! With the harness they are the GPU suite. Without it they build for any target, and only show that the wrappers
//! compile.

mod call;
pub mod cuda;
mod scene;

use itertools::Itertools;
use ptxgen_isa_model::{Form, Vocabulary};
use ptxgen_probe::Setting;
use serde::Serialize;
use serde_json::json;

pub use call::{Call, Route};
pub use scene::skip_reason;

use crate::output::Files;
use crate::templates::Templates;
use crate::{Error, rust};

/// A kernel is long enough at about this many registers of operands.
const WORDS_IN_A_KERNEL: usize = 600;

#[derive(Debug, Clone, Serialize)]
pub struct Kernel<'a> {
    pub name: String,
    attributes: &'static str,
    /// The launch picks one by its place.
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

    /// A measure of the time that it takes to compile.
    pub fn words(&self) -> usize {
        self.calls
            .iter()
            .map(|call| 1 + call.input_words() + call.result_words)
            .sum()
    }

    /// Whether it needs a cubin of its own.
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

/// A crate of these files under `src/` that depends on the `ptx` crate at that path.
pub fn plain_crate(
    sources: &[(&str, &str)],
    ptx: &str,
    templates: &Templates,
) -> Result<Files, Error> {
    let mut files = Files::new("suite");
    let context = json!({ "ptx": ptx, "straight_code": false });
    files.add(
        "Cargo.toml",
        templates.render("suite/Cargo.toml.tera", &context)?,
    )?;
    for (path, text) in sources {
        files.add(format!("src/{path}"), *text)?;
    }
    Ok(files)
}

/// A crate of `kernels` that depends on the `ptx` crate at that path. With `control`, the text of the file that the
/// kernels share with the runner, it has the harness.
pub fn generate(
    kernels: &[Kernel<'_>],
    ptx: &str,
    control: Option<&str>,
    vocabulary: &Vocabulary,
    templates: &Templates,
) -> Result<Files, Error> {
    let types = rust::wrapped_types(vocabulary)
        .into_iter()
        .map(|wrapped| wrapped.name)
        .collect_vec();
    let delegates = kernels
        .iter()
        .flat_map(|kernel| &kernel.calls)
        .any(|call| call.is_delegated);
    let context = json!({ "kernels": kernels, "ptx": ptx, "harness": control.is_some(), "types": types, "delegates": delegates });
    let mut files = Files::new("suite");
    files.add(
        "Cargo.toml",
        templates.render(
            "suite/Cargo.toml.tera",
            &json!({ "ptx": ptx, "straight_code": true }),
        )?,
    )?;
    files.add(
        "src/lib.rs",
        templates.render("suite/lib.rs.tera", &context)?,
    )?;
    files.add("src/words.rs", templates.file("suite/words.rs")?)?;
    if let Some(control) = control {
        files.add("src/control.rs", control)?;
        files.add("src/harness.rs", templates.file("suite/harness.rs")?)?;
    }
    Ok(files)
}
