//! What `scenes.toml` says of a form.

use std::sync::LazyLock;

use ptxgen_isa_model::Form;
use ptxgen_isa_model::expr::glob;
use serde::Deserialize;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scene {
    spellings: Vec<String>,
    skip: Option<String>,
    pub alone: bool,
    pub attributes: String,
    pub constants: Vec<i64>,
    pub before: String,
    pub after: String,
    pub bare: bool,
}

#[derive(Deserialize)]
struct Scenes {
    scene: Vec<Scene>,
}

static SCENES: LazyLock<Scenes> = LazyLock::new(|| {
    toml::from_str(include_str!("scenes.toml")).expect("scenes.toml is part of the source")
});
static PLAIN: LazyLock<Scene> = LazyLock::new(Scene::default);

pub fn of(form: &Form) -> &'static Scene {
    let matches = |scene: &&Scene| {
        scene
            .spellings
            .iter()
            .any(|pattern| glob(pattern, form.spelling.as_str()))
    };
    SCENES.scene.iter().find(matches).unwrap_or(&PLAIN)
}

/// Why a GPU cannot run the form.
pub fn skip_reason(form: &Form) -> Option<&'static str> {
    of(form).skip.as_deref()
}
