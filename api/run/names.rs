//! Finds a kernel or a variable by the name that a user knows.

use anyhow::{Result, bail};
use itertools::Itertools;
use ptxgen_binding::likeness::nearest;
use ptxgen_runner::Module;

use crate::words::{printable, quoted};

const MOST_LISTED: usize = 20;

pub(crate) fn kernel<'m>(module: &'m Module, wanted: Option<&str>) -> Result<&'m str> {
    let names = module.kernel_names();
    match (wanted, &names[..]) {
        (_, []) => bail!("the module has no kernel, which is an `.entry` with a body"),
        (Some(wanted), _) => Ok(names[find(wanted, &names, "kernel")?]),
        (None, [only]) => Ok(only),
        (None, _) => bail!(
            "the module has {} kernels, so name one with --kernel: {}",
            names.len(),
            listed(names)
        ),
    }
}

/// Returns the place of the name that is `wanted`, or else of the one that C++ has mangled from it.
pub(crate) fn find(wanted: &str, names: &[&str], noun: &str) -> Result<usize> {
    if let Some(place) = names.iter().position(|&name| name == wanted) {
        return Ok(place);
    }
    let parts = wanted.split("::").collect_vec();
    let places = names
        .iter()
        .positions(|name| path_in(name).ends_with(&parts));
    let (places, shown) = (places.collect_vec(), quoted(wanted));
    match places[..] {
        [place] => Ok(place),
        [] if names.is_empty() => bail!("the module has no {noun}, and so no `{shown}`"),
        [] => {
            let plain = names.iter().map(|name| path_in(name).pop().unwrap_or(name));
            let near = nearest(wanted, plain);
            let near = near.iter().map(|name| format!("`{}`", printable(name)));
            bail!(
                "the module has no {noun} `{shown}`; did you mean {}?",
                near.format(" or ")
            )
        }
        _ => bail!(
            "`{shown}` has several instances, so give the whole name of one: {}",
            listed(places.iter().map(|&place| names[place]))
        ),
    }
}

/// The namespaces and the name in a mangled name. Templates' arguments and parameters come after those.
fn path_in(mangled: &str) -> Vec<&str> {
    let mut path = Vec::new();
    let Some(rest) = mangled.strip_prefix("_Z") else {
        return path;
    };
    let (is_nested, mut rest) = (rest.starts_with('N'), rest.trim_start_matches('N'));
    loop {
        // This letter marks a `static` name.
        let counted = rest.trim_start_matches('L');
        let text = counted.trim_start_matches(|it: char| it.is_ascii_digit());
        let length = counted[..counted.len() - text.len()].parse().ok();
        let Some((name, after)) = length.and_then(|it| text.split_at_checked(it)) else {
            return path;
        };
        path.push(name);
        if !is_nested {
            return path;
        }
        rest = after;
    }
}

pub(super) fn listed<'n>(names: impl IntoIterator<Item = &'n str>) -> String {
    let mut names = names.into_iter();
    let shown = names.by_ref().take(MOST_LISTED).map(printable).join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_name_finds_its_mangled_one_if_that_is_unique() {
        let names = [
            "_Z5scale4Args",
            "_ZN3lib6detail4sortIfEEvPT_",
            "_ZN3lib6detail4sortIiEEvPT_",
            "_ZN3libL4scanEPi",
            "_Z99999999999999999999999",
            "scan2",
        ];
        let found = |wanted| find(wanted, &names, "kernel").map_err(|it| it.to_string());
        assert_eq!(found("scale"), Ok(0));
        assert_eq!(found(names[2]), Ok(2));
        assert_eq!(found("scan"), Ok(3));
        assert_eq!(found("lib::scan"), Ok(3));
        assert!(found("Args").is_err());
        assert!(found("sort").unwrap_err().contains(names[1]));
        assert!(found("scael").unwrap_err().contains("mean `scale`"));
    }
}
