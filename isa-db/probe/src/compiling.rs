//! Modules that ptxas compiles to machine code.
//!
//! A kernel takes two pointers, `input` and `output`. Each register that a form reads is loaded
//! from the next slot of the first, and each that it writes is stored to the next of the second.
//! ptxas treats a value that all threads share in another way, so most slots are read at an address that differs by
//! thread. The kernels are never run.

use ptxgen_isa_model::handling::HANDLING;
use ptxgen_isa_model::ordering::ORDERING;
use ptxgen_isa_model::{Direction, Form};

use crate::module::{FunctionHead, Header, Module, Preamble};
use crate::operands::{Register, Statement, declarations};
use crate::setting::{Setting, is_uniform};

/// The offset of the first slot. It is large, so that machine code shows which accesses are the kernel's own.
pub const SLOTS_START: usize = 0x10_0000;
pub const SLOT_BYTES: usize = 16;
/// The constant in each statement that moves a predicate or a carry to or from a slot, for the same reason.
pub const MARK: u32 = 0x5a5a5;

/// One function of a compiling module.
#[derive(Debug, Clone)]
pub struct Kernel<'a> {
    pub name: String,
    setting: Setting,
    forms: Vec<&'a Form>,
    is_as_used: bool,
}

impl<'a> Kernel<'a> {
    pub fn single(name: impl Into<String>, form: &'a Form) -> Self {
        Self {
            name: name.into(),
            setting: Setting::of(form),
            forms: vec![form],
            is_as_used: false,
        }
    }

    /// A kernel that has the form as real code does: with its usual constants, and with parameters for the operands that are
    /// the same across a warp.
    pub fn as_used(name: impl Into<String>, form: &'a Form) -> Self {
        Self {
            is_as_used: true,
            ..Self::single(name, form)
        }
    }

    /// Kernels `probe0`, `probe1` and so on, of up to `most` forms each, which keep their order.
    /// Sorting the forms by [`Setting`] first gives the fewest.
    pub fn pack(forms: impl IntoIterator<Item = &'a Form>, most: usize) -> Vec<Self> {
        let mut kernels: Vec<Self> = Vec::new();
        for form in forms {
            let next = Self::single(format!("probe{}", kernels.len()), form);
            match kernels.last_mut() {
                Some(last)
                    if last.forms.len() < most
                        && last.setting == next.setting
                        && last.goes_on() =>
                {
                    last.forms.push(form);
                }
                _ => kernels.push(next),
            }
        }
        kernels
    }

    /// Whether a further form would be reached, and would leave the results so far alive.
    fn goes_on(&self) -> bool {
        !self.setting.function && self.forms.last().is_none_or(|form| !form.contract.diverges)
    }
}

pub fn compiling_module(header: Header, kernels: &[Kernel<'_>]) -> Module {
    let settings = kernels.iter().map(|kernel| &kernel.setting);
    let mut module = Module::new(&Preamble::new(header, settings));
    for kernel in kernels {
        let mut parameters = vec![".param .u64 input", ".param .u64 output"];
        parameters.extend(
            kernel
                .is_as_used
                .then_some(".param .align 16 .b8 uniform[512]"),
        );
        let head = FunctionHead::new(&kernel.name, &kernel.setting, &parameters, header.version);
        module.open(&head);
        module.line(".reg .b64 %common, %in, %out;");
        module.line("ld.param.u64 %common, [input];");
        module.line("{ .reg .b32 %low, %high; mov.b64 {%low, %high}, %common; mov.u32 %low, %tid.z; mov.b64 %in, {%low, %high}; }");
        module.line("ld.param.u64 %out, [output];");
        let mut body = Body {
            is_as_used: kernel.is_as_used,
            ..Body::default()
        };
        for form in &kernel.forms {
            body.block(form);
            module.form(body.lines.iter().map(String::as_str));
        }
        module.line("ret;");
        module.line("}");
    }
    module
}

/// Where an input comes from.
#[derive(Clone, Copy)]
enum Source {
    ThreadSlot,
    CommonSlot,
    /// Only of a parameter does ptxas know that the value is the same across a warp.
    Parameter,
}

/// An operand of more registers than this is data, and not such as a tensor's coordinates.
const MOST_PARAMETERS: u16 = 8;

#[derive(Default)]
struct Body {
    /// The lines of the latest block.
    lines: Vec<String>,
    loads: usize,
    stores: usize,
    is_as_used: bool,
    parameters: usize,
}

impl Body {
    fn block(&mut self, form: &Form) {
        let Statement {
            text,
            registers,
            counts,
            declaration,
            label,
        } = if self.is_as_used {
            Statement::as_used(form)
        } else {
            Statement::new(form, None)
        };
        let completion = ORDERING.completion_of(form);
        self.lines = vec!["{".to_owned(), ".reg .b32 %t;".to_owned()];
        self.lines.extend(declarations(counts).chain(declaration));
        for Register {
            name,
            bits,
            operand,
            ..
        } in registers
            .iter()
            .filter(|register| register.direction != Direction::Out)
        {
            let base = self.source_of(form, *operand);
            if *bits == 1 {
                self.load("%t", 32, base);
                self.lines.push(format!("setp.eq.b32 {name}, %t, {MARK};"));
            } else {
                self.load(name, *bits, base);
            }
        }
        if form.contract.carry_in {
            self.load("%t", 32, Source::ThreadSlot);
            self.lines.push(format!("add.cc.u32 %t, %t, {MARK};"));
        }
        if let Some(fence) = completion.as_ref().and_then(|it| it.fence.as_ref()) {
            self.lines.push(format!("{fence};"));
        }
        self.lines.push(text);
        self.lines.extend(label.map(str::to_owned));
        if let Some(completion) = completion {
            self.lines
                .extend(completion.after().map(|statement| format!("{statement};")));
        }
        if form.contract.carry_out {
            self.lines.push(format!("addc.u32 %t, {MARK}, 0;"));
            self.store("%t", 32);
        }
        for Register { name, bits, .. } in registers
            .iter()
            .filter(|register| register.direction != Direction::In)
        {
            if *bits == 1 {
                self.lines.push(format!("selp.b32 %t, {MARK}, 0, {name};"));
                self.store("%t", 32);
            } else {
                self.store(name, *bits);
            }
        }
        self.lines.push("}".to_owned());
    }

    fn source_of(&self, form: &Form, index: usize) -> Source {
        let operand = &form.signature.operands[index];
        let is_usually_uniform = HANDLING
            .usages_of(form)
            .any(|rule| rule.uniform.contains(&operand.name));
        match (
            is_uniform(form, index) || is_usually_uniform,
            self.is_as_used
                && operand.count <= MOST_PARAMETERS
                && operand.direction == Direction::In,
        ) {
            (false, _) => Source::ThreadSlot,
            (true, false) => Source::CommonSlot,
            (true, true) => Source::Parameter,
        }
    }

    /// The load is volatile, so that a `selp` cannot become a choice of which load to make.
    fn load(&mut self, register: &str, bits: u16, source: Source) {
        let base = match source {
            Source::ThreadSlot => "%in",
            Source::CommonSlot => "%common",
            Source::Parameter => {
                let offset = SLOT_BYTES * self.parameters;
                self.lines
                    .push(format!("ld.param.b{bits} {register}, [uniform+{offset}];"));
                self.parameters += 1;
                return;
            }
        };
        self.lines.push(format!(
            "ld.volatile.global.b{bits} {register}, [{base}+{}];",
            SLOTS_START + SLOT_BYTES * self.loads
        ));
        self.loads += 1;
    }

    fn store(&mut self, register: &str, bits: u16) {
        self.lines.push(format!(
            "st.global.b{bits} [%out+{}], {register};",
            SLOTS_START + SLOT_BYTES * self.stores
        ));
        self.stores += 1;
    }
}
