//! The outputs that `templates/cuda/` makes of the export. Nothing here knows their language.

use ptxgen_isa_model::{Form, Isa, Manual};

use crate::Error;
use crate::export::{Export, SourceFile, render_folder};
use crate::output::Files;
use crate::templates::Templates;

const FOLDER: &str = "cuda/";
const CALLS: &str = "cuda/_calls.tera";

/// What stands for a function's name in a line of [`call_patterns`].
pub(crate) const NAME: &str = "\u{3}";

fn own_files<'a>(all: &[(&'a str, &'a str)]) -> impl Iterator<Item = (&'a str, &'a str)> {
    all.iter()
        .copied()
        .filter(|(path, _)| path.starts_with(FOLDER))
}

/// The files under `cuda/`. `template_files` has every file of `templates/`.
pub fn generate(isa: &Isa, template_files: &[(&str, &str)]) -> Result<Files, Error> {
    let folder: Vec<_> = own_files(template_files)
        .map(|(path, text)| SourceFile::of_text(path, text))
        .collect();
    render_folder(isa, &folder, Files::new("cuda"))
}

/// The templates that [`call`] needs, which are far quicker to read than all of them.
pub fn templates(template_files: &[(&str, &str)]) -> Result<Templates, Error> {
    let partial = own_files(template_files).filter(|(path, _)| path.starts_with("cuda/_"));
    Ok(Templates::new(partial)?)
}

/// A line that calls a function, for each of the export's bindings.
pub(crate) fn call_patterns(
    export: &Export<'_>,
    templates: &Templates,
) -> Result<Vec<String>, Error> {
    let context = serde_json::json!({ "bindings": export.bindings, "name": NAME });
    Ok(templates
        .render(CALLS, &context)?
        .lines()
        .map(str::to_owned)
        .collect())
}

/// A line that calls a form's function, if it can have one.
pub fn call(form: &Form, manual: &Manual, templates: &Templates) -> Result<Option<String>, Error> {
    let isa = Isa::new(manual.clone(), vec![form.clone()]);
    let pattern = call_patterns(&Export::without_slots(&isa), templates)?.pop();
    Ok(pattern.map(|pattern| pattern.replace(NAME, &function_path(form))))
}

/// From the library's namespace.
pub fn function_path(form: &Form) -> String {
    let module = if form.spelling.is_special_register() {
        "sreg::"
    } else {
        ""
    };
    format!("{module}{}", crate::rust::function_name(form))
}
