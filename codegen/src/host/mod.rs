//! The file of `ptxgen build --host`: a typed function for each kernel, on the crate `ptx-host`.

mod arguments;
mod checks;
mod names;

use std::collections::BTreeSet;

use itertools::Itertools;
use ptxgen_interface::{Constant, DynamicShared, Interface, Kernel, Parameter, TypeId};
use serde::Serialize;

use self::arguments::{Argument, Arguments};
use self::checks::Check;
use self::names::Names;
use crate::Error;
use crate::templates::Templates;

/// The folder of the templates that this generator needs.
pub const TEMPLATES: &str = "host/";

/// The items that `Kernels` has besides those for the module's kernels and constants.
const OWN_ITEMS: [&str; 2] = ["load", "PTX"];

pub struct HostFile {
    pub text: String,
    /// Why a kernel or a constant got no function.
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
struct Context<'a> {
    module_name: &'a str,
    /// The module's text, as the contents of a string literal.
    ptx: String,
    /// The crates whose types the functions name.
    crates: BTreeSet<String>,
    functions: Vec<Function<'a>>,
    setters: Vec<Setter<'a>>,
    checks: Vec<Check>,
    warnings: &'a [String],
}

#[derive(Serialize)]
struct Function<'a> {
    identifier: String,
    name: &'a str,
    /// The kernel's own signature.
    signature: String,
    /// The name of the parameter for the grid and the block.
    launch: String,
    arguments: Vec<Argument<'a>>,
    block: Option<[u32; 3]>,
    most_threads: Option<u64>,
    cluster: Option<[u32; 3]>,
    shared_bytes: Option<u32>,
    launch_chooses_shared: bool,
    stack_bytes: u32,
}

#[derive(Serialize)]
struct Setter<'a> {
    identifier: String,
    name: &'a str,
    host_type: String,
}

/// Generates the host's side of the module `ptx`, which diagnostics will call `module_name`.
pub fn generate(
    module_name: &str,
    ptx: &str,
    interface: &Interface,
    templates: &Templates,
) -> Result<HostFile, Error> {
    let mut generator = Generator {
        interface,
        arguments: Arguments::new(interface),
        items: Names::new(&OWN_ITEMS, interface.kernels.iter().map(|it| &it.name)),
        used_types: Vec::new(),
    };
    let (mut functions, mut setters, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
    for kernel in &interface.kernels {
        match generator.function(kernel) {
            Ok(function) => functions.push(function),
            Err(cause) => warnings.push(format!(
                "the host gets no function for the kernel `{}`: {cause}",
                kernel.name
            )),
        }
    }
    for constant in &interface.constants {
        match generator.setter(constant) {
            Ok(setter) => setters.push(setter),
            Err(cause) => warnings.push(format!(
                "the host gets no function that sets the constant `{}`: {cause}",
                constant.name
            )),
        }
    }
    let arguments = functions.iter().flat_map(|it| &it.arguments);
    let named = arguments.map(|it| &it.host_type);
    let named = named.chain(setters.iter().map(|it| &it.host_type));
    let crates = named.flat_map(|name| names::crates_in(name)).collect();
    let context = Context {
        module_name,
        ptx: string_contents(ptx),
        checks: checks::of(interface, &generator.used_types, &crates),
        crates,
        functions,
        setters,
        warnings: &warnings,
    };
    let text = templates.render(&format!("{TEMPLATES}kernels.rs.tera"), &context)?;
    Ok(HostFile { text, warnings })
}

struct Generator<'a> {
    interface: &'a Interface,
    arguments: Arguments<'a>,
    items: Names,
    /// The types of the parameters and constants that have got a function.
    used_types: Vec<TypeId>,
}

impl<'a> Generator<'a> {
    fn function(&mut self, kernel: &'a Kernel) -> Result<Function<'a>, String> {
        let parameters = kernel.parameters.as_ref().ok_or(
            "the types of its parameters were not found in the debug information. \
             Define the kernel in the kernel crate itself, with `#[ptx::kernel]`",
        )?;
        let mut names = Names::new(&[], parameters.iter().map(|it| &it.name));
        let mut arguments = Vec::new();
        for parameter in parameters {
            let argument = self.arguments.of(parameter, names.take(&parameter.name));
            let name = &parameter.name;
            arguments.push(argument.map_err(|cause| format!("its parameter `{name}` {cause}"))?);
        }
        self.used_types
            .extend(parameters.iter().map(|it| it.type_id));
        let declaration =
            |it: &Parameter| format!("{}: {}", it.name, self.interface[it.type_id].name);
        let declarations = parameters.iter().map(declaration).join(", ");
        Ok(Function {
            identifier: self.items.take(&kernel.name),
            name: &kernel.name,
            signature: format!("{}({declarations})", kernel.name),
            launch: names.take_other("launch"),
            arguments,
            block: kernel.block,
            most_threads: kernel.most_threads,
            cluster: kernel.cluster,
            shared_bytes: match kernel.dynamic_shared {
                DynamicShared::Bytes(bytes) => Some(bytes),
                DynamicShared::Unused | DynamicShared::ChosenAtLaunch => None,
            },
            launch_chooses_shared: kernel.dynamic_shared == DynamicShared::ChosenAtLaunch,
            stack_bytes: kernel.stack_bytes,
        })
    }

    fn setter(&mut self, constant: &'a Constant) -> Result<Setter<'a>, String> {
        let id = constant.type_id.ok_or(
            "the kernel crate neither declares nor uses it, so its type is not known. \
             Declare it in this crate, with `ptx::constant!`",
        )?;
        let host_type = self.arguments.value_type(id);
        let host_type = host_type.map_err(|cause| format!("it {cause}"))?;
        self.used_types.push(id);
        let wanted = format!("set_{}", constant.name.to_lowercase());
        Ok(Setter {
            identifier: self.items.take_other(&wanted),
            name: &constant.name,
            host_type,
        })
    }
}

/// The text as it stands between the quotes of a Rust string, with its lines and tabs kept.
fn string_contents(text: &str) -> String {
    let mut contents = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' | '\t' | '\'' => contents.push(c),
            _ => contents.extend(c.escape_default()),
        }
    }
    contents
}
