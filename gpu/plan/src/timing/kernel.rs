//! The PTX of one benchmark.
//!
//! A kernel reads the clock around each of its loops, and does all that twice, so that the second time its code and data
//! are in the caches. Its inputs come from zeros in memory, so ptxas knows none of them.

use itertools::{Itertools, iproduct};
use ptxgen_binding::space::Space;
use ptxgen_isa_model::Operand;
use ptxgen_isa_model::ordering::ORDERING;

use super::plan::{Plan, Role, Style};
use super::shape::{BUFFER, Measure, Shape};

/// With [`Style::AllInputs`], a chain keeps this many results.
pub const SLOTS: usize = 4;
/// The descriptor of a tile of 256 rows, with a 128-byte swizzle.
const DESCRIPTOR_BITS: u64 = 0x4000_0040_0001_0000;

pub const DECLARATIONS: &str =
    ".const .align 128 .b8 constants[256];\n.shared .align 1024 .b8 tile[32768];";

pub struct Writer<'a> {
    plan: &'a Plan<'a>,
    measure: Measure,
    style: Style,
    shape: Shape,
    pub lines: Vec<String>,
    /// How many registers have been declared by [`Self::fresh`].
    registers: usize,
}

fn register_type(bits: u16) -> String {
    if bits == 1 {
        "pred".to_owned()
    } else {
        format!("b{bits}")
    }
}

/// The bits of 1 in each lane of a type.
fn one(operand: &Operand) -> u64 {
    match operand.value_type.as_str() {
        "f64" => 1f64.to_bits(),
        "f32" | "tf32" => 1f32.to_bits().into(),
        "f16" => 0x3c00,
        "f16x2" => 0x3c00_3c00,
        "bf16" => 0x3f80,
        "bf16x2" => 0x3f80_3f80,
        _ => 1,
    }
}

impl<'a> Writer<'a> {
    pub fn write(
        name: &str,
        plan: &'a Plan<'a>,
        measure: Measure,
        style: Style,
        shape: Shape,
    ) -> Vec<String> {
        let mut writer = Self {
            plan,
            measure,
            style,
            shape,
            lines: Vec::new(),
            registers: 0,
        };
        writer.open(name);
        writer.declare_operands();
        writer.line("mov.u32 %pass, 2; AGAIN: .pragma \"nounroll\";");
        if measure == Measure::Latency {
            writer.timed_loop(0, Self::baseline);
        }
        writer.timed_loop(1, |writer| writer.body(writer.shape.length));
        writer.line("sub.u32 %pass, %pass, 1; setp.ne.u32 %more, %pass, 0; @%more bra.uni AGAIN;");
        writer.keep_results();
        writer.line("ret; }");
        writer.lines
    }

    fn line(&mut self, line: impl Into<String>) {
        self.lines.push(line.into());
    }

    /// A new register, which `statement` writes where it has `#`.
    fn fresh(&mut self, bits: u16, statement: &str) -> String {
        let name = format!("%t{}", self.registers);
        self.registers += 1;
        self.line(format!(
            ".reg .{} {name}; {};",
            register_type(bits),
            statement.replace('#', &name)
        ));
        name
    }

    fn open(&mut self, name: &str) {
        let threads = self.shape.threads;
        self.line(format!(
            ".entry {name}(.param .u64 buffer, .param .u64 texture, .param .u64 surface, .param .u32 rounds) .reqntid {threads} .minnctapersm 1 {{"
        ));
        self.line(
            ".reg .b64 %buffer, %home, %start, %end; .reg .pred %more, %guard<2>; .reg .b16 %any;",
        );
        self.line(".reg .b32 %thread, %rounds, %left, %pass, %zero, %other, %spare, %barrier; .local .align 128 .b8 frame[512];");
        self.line("ld.param.u64 %buffer, [buffer]; cvta.to.global.u64 %buffer, %buffer; ld.param.u32 %rounds, [rounds];");
        self.line("mov.u32 %thread, %tid.x; mad.wide.u32 %home, %thread, 16, %buffer;");
        self.line("setp.ne.u32 %guard0, %rounds, 77777; setp.ne.u32 %guard1, %rounds, 88888;");
        for name in ["%zero", "%other", "%spare"] {
            self.line(format!(
                "ld.volatile.global.b32 {name}, [%home+{}];",
                BUFFER.zeros
            ));
        }
        if self.plan.needs.is_one_address_a_warp {
            self.line("shr.u32 %thread, %thread, 5;");
        }
        self.line("mov.u32 %barrier, tile; mad.lo.u32 %barrier, %thread, 8, %barrier;");
        if self.plan.form.contract.carry_in {
            self.line("add.cc.u32 %spare, %zero, %other;");
        }
        for statement in &self.plan.needs.setup {
            self.line(format!("{};", statement.replace("BARRIER", "%barrier")));
        }
    }

    fn slots(&self) -> usize {
        if self.style.feeds_all() { SLOTS } else { 1 }
    }

    /// The register of an input that never changes.
    fn fixed(index: usize, element: u16) -> String {
        format!("%in{index}_{element}")
    }

    fn output(&self, index: usize, element: u16, chain: usize, step: usize) -> String {
        format!("%out{index}_{element}_{chain}_{}", step % self.slots())
    }

    /// Each register that is written, with its operand.
    fn outputs(&self) -> Vec<(String, &'a Operand)> {
        let mut outputs = Vec::new();
        for (&index, chain, slot) in
            iproduct!(&self.plan.outputs, 0..self.shape.chains, 0..self.slots())
        {
            let operand = self.plan.operand(index);
            outputs.extend(
                (0..operand.count)
                    .map(|element| (self.output(index, element, chain, slot), operand)),
            );
        }
        outputs
    }

    fn declare_operands(&mut self) {
        for (name, operand) in self.outputs() {
            self.declare_unknown(&name, operand.bits, one(operand));
        }
        for chain in 0..self.shape.chains {
            self.declare_unknown(&format!("%flipped{chain}"), 32, 1);
        }
        for &(index, role) in &self.plan.inputs {
            let operand = self.plan.operand(index);
            for name in (0..operand.count).map(|element| Self::fixed(index, element)) {
                match role {
                    Role::Data => {
                        let value = self.plan.needs.values.get(&operand.name);
                        self.declare_unknown(&name, operand.bits, value.copied().unwrap_or(one(operand)));
                    }
                    Role::Coordinates => self.declare_unknown(&name, operand.bits, 0),
                    Role::Address(space) => self.declare_address(&name, operand, space),
                    Role::Handle => {
                        let image = if self.plan.form.spelling.opcode().starts_with("su") { "surface" } else { "texture" };
                        self.line(format!(".reg .b64 {name}; ld.param.u64 {name}, [{image}];"));
                    }
                    Role::Descriptor => self.line(format!(
                        ".reg .b64 {name}; mov.u64 {name}, tile; bfe.u64 {name}, {name}, 4, 14; or.b64 {name}, {name}, {DESCRIPTOR_BITS};"
                    )),
                }
            }
        }
    }

    /// A predicate is true, and the same in all threads.
    fn declare_unknown(&mut self, name: &str, bits: u16, value: u64) {
        let zeros = BUFFER.zeros;
        self.line(format!(".reg .{} {name};", register_type(bits)));
        self.line(match bits {
            1 if self.plan.accumulates() => format!("setp.eq.u32 {name}, 0, 0;"),
            1 => format!("{{ .reg .b32 t; ld.volatile.global.b32 t, [%home+{zeros}]; setp.eq.b32 {name}, t, 0; }}"),
            8 | 128 => format!("ld.volatile.global.b{bits} {name}, [%home+{zeros}];"),
            _ => format!("ld.volatile.global.b{bits} {name}, [%home+{zeros}]; xor.b{bits} {name}, {name}, {value};"),
        });
    }

    fn declare_address(&mut self, name: &str, operand: &Operand, space: Space) {
        let is_generic = operand.space == Some(Space::Generic);
        let base = match space {
            Space::Shared | Space::SharedCluster if is_generic => {
                "cvta.shared.u64 #, tile".to_owned()
            }
            Space::Shared | Space::SharedCluster => "mov.u64 #, tile".to_owned(),
            Space::Const => "mov.u64 #, constants".to_owned(),
            Space::Local => "mov.u64 #, frame".to_owned(),
            // A pointer from memory could be in any space.
            _ if is_generic => format!(
                "ld.volatile.global.u64 #, [%buffer+{0}]; add.u64 #, #, %buffer; add.u64 #, #, {1}",
                BUFFER.zeros, BUFFER.data
            ),
            _ => format!("add.u64 #, %buffer, {}", BUFFER.data),
        };
        let base = self.fresh(64, &base);
        let thread = self.fresh(32, "add.u32 #, %thread, %zero");
        let address = self.fresh(
            64,
            &format!("mad.wide.u32 #, {thread}, {}, {base}", self.thread_bytes()),
        );
        let address = self.fresh(64, &format!("mad.wide.u32 #, %zero, 128, {address}"));
        let bits = operand.bits;
        self.line(format!(
            ".reg .b{bits} {name}; cvt.u{bits}.u64 {name}, {address};"
        ));
    }

    fn thread_bytes(&self) -> u32 {
        let data = self
            .plan
            .inputs
            .iter()
            .filter(|(_, role)| *role == Role::Data)
            .map(|(index, _)| index);
        let sizes = data
            .chain(&self.plan.outputs)
            .map(|&index| self.plan.operand(index));
        let widest = sizes.map(|it| u32::from(it.bits * it.count) / 8).max();
        self.plan.needs.thread_bytes.or(widest).unwrap_or(4)
    }

    fn timed_loop(&mut self, place: usize, body: impl Fn(&mut Self)) {
        self.line("mov.u32 %left, %rounds; bar.sync 0; mov.u64 %start, %clock64;");
        self.line(format!("LOOP{place}: .pragma \"nounroll\";"));
        body(self);
        self.line(format!(
            "sub.u32 %left, %left, 1; setp.ne.u32 %more, %left, 0; @%more bra.uni LOOP{place};"
        ));
        let clocks = place * BUFFER.clocks_of_a_loop;
        self.line(format!(
            "mov.u64 %end, %clock64; st.volatile.global.v2.b64 [%home+{clocks}], {{%start, %end}};"
        ));
    }

    /// What is subtracted from a latency: half of the statements, or as many instructions as their helpers.
    fn baseline(&mut self) {
        if self.plan.helpers(self.style) == 0 {
            return self.body(self.shape.length / 2);
        }
        for _ in 0..self.shape.length * self.plan.helpers(self.style) {
            self.line("mad.lo.u32 %spare, %spare, %zero, %other;");
        }
    }

    fn body(&mut self, length: usize) {
        let completion = ORDERING.completion_of(self.plan.form);
        let steps = (0..length).collect_vec();
        for group in steps.chunks(if self.measure == Measure::Latency {
            1
        } else {
            length
        }) {
            self.statements(completion.as_ref().and_then(|it| it.fence.as_deref()));
            for (&step, chain) in iproduct!(group, 0..self.shape.chains) {
                self.statements(self.plan.needs.before.iter().map(String::as_str));
                self.statement(chain, step);
                self.statements(self.plan.needs.after.iter().map(String::as_str));
            }
            self.statements(completion.iter().flat_map(|it| it.after()));
        }
    }

    fn statements<'s>(&mut self, statements: impl IntoIterator<Item = &'s str>) {
        self.lines.extend(
            statements
                .into_iter()
                .map(|statement| format!("{statement};")),
        );
    }

    fn statement(&mut self, chain: usize, step: usize) {
        let plan = self.plan;
        let mut registers: Vec<Vec<String>> = vec![Vec::new(); plan.form.signature.operands.len()];
        for &index in &plan.outputs {
            registers[index] = (0..plan.operand(index).count)
                .map(|it| self.output(index, it, chain, step))
                .collect();
        }
        let mut ages = (2..SLOTS).cycle();
        for &(index, role) in &plan.inputs {
            let operand = plan.operand(index);
            let is_fed = self.slots() > 1
                && role == Role::Data
                && operand.bits > 1
                && !plan.needs.values.contains_key(&operand.name);
            let age = match plan.linked {
                Some((linked, _)) if linked == index => Some(1),
                _ if is_fed && plan.helpers(self.style) == 0 => ages.next(),
                _ => None,
            };
            for element in 0..operand.count {
                let name = match age {
                    Some(age) if role == Role::Data || element == 0 => {
                        self.link((index, role), element, chain, step + SLOTS - age)
                    }
                    _ => Self::fixed(index, element),
                };
                registers[index].push(name + &self.offset(role, step * self.shape.chains + chain));
            }
        }
        let guard = if self.style.is_guarded() {
            format!("@%guard{} ", step % 2)
        } else {
            String::new()
        };
        let statement = ptxgen_probe::usual_statement(plan.form, |index, element| {
            registers[index][usize::from(element)].clone()
        });
        self.line(guard + &statement);
    }

    fn offset(&self, role: Role, number: usize) -> String {
        let (Role::Address(space), true) = (role, self.plan.needs.spreads) else {
            return String::new();
        };
        // Each stays within `frame`, `tile` or the buffer.
        let offset = match space {
            Space::Local => number % 16 * 32,
            Space::Shared | Space::SharedCluster => number % 16 * 1024,
            _ => number % 16 * BUFFER.data_of_a_statement,
        };
        format!("+{offset}")
    }

    /// A register for one element of an input, which depends on the result of the statement at `step`.
    fn link(
        &mut self,
        (index, role): (usize, Role),
        element: u16,
        chain: usize,
        step: usize,
    ) -> String {
        let fixed = Self::fixed(index, element);
        let Some(result) = self.plan.result else {
            return fixed;
        };
        let (from, to) = (self.plan.operand(result), self.plan.operand(index));
        let source = self.output(result, element % from.count, chain, step);
        let is_separated = self.style == Style::Separated;
        if role == Role::Data && from.bits == to.bits && !is_separated {
            return source;
        }
        // A helper on the form's own pipe would halve its throughput.
        if to.bits == 1 && self.measure == Measure::Throughput {
            return fixed;
        }
        let word = match from.bits {
            16 if is_separated => self.fresh(32, &format!("cvt.u32.u16 #, {source}")),
            bits if is_separated => {
                let word = self.word_of(&source, bits, chain);
                self.fresh(32, &format!("add.f32 #, {word}, %other"))
            }
            bits => self.word_of(&source, bits, chain),
        };
        match (role, to.bits) {
            (Role::Data, 1) => self.fresh(1, &format!("setp.ne.u32 #, {word}, %zero")),
            (Role::Data, 8) => self.fresh(8, &format!("cvt.u8.u32 #, {word}")),
            (Role::Data, 16) => self.fresh(16, &format!("mov.b32 {{#, _}}, {word}")),
            (Role::Data, 64) if from.bits == 64 => {
                let low = self.fresh(32, &format!("mov.b64 {{#, _}}, {source}"));
                self.fresh(64, &format!("mov.b64 #, {{{low}, {word}}}"))
            }
            (Role::Data, 64) if self.slots() > 1 && from.bits > 1 => {
                let older = self.output(result, element % from.count, chain, step + SLOTS - 1);
                let low = self.word_of(&older, from.bits, chain);
                self.fresh(64, &format!("mov.b64 #, {{{low}, {word}}}"))
            }
            (Role::Data, 64) => self.fresh(64, &format!("mov.b64 #, {{%other, {word}}}")),
            (Role::Data, _) => word,
            (_, 64) => {
                let high = self.word_of(&fixed, 64, chain);
                let low = self.fresh(
                    32,
                    &format!("cvt.u32.u64 #, {fixed}; mad.lo.u32 #, {word}, %zero, #"),
                );
                self.fresh(64, &format!("mov.b64 #, {{{low}, {high}}}"))
            }
            (_, _) => self.fresh(32, &format!("mad.lo.u32 #, {word}, %zero, {fixed}")),
        }
    }

    /// 32 bits that depend on a register. Only for a predicate does that take an instruction.
    fn word_of(&mut self, register: &str, bits: u16, chain: usize) -> String {
        match bits {
            1 if self.measure == Measure::Throughput => {
                self.line(format!(
                    "@{register} add.f32 %flipped{chain}, %flipped{chain}, %other;"
                ));
                format!("%flipped{chain}")
            }
            1 => self.fresh(32, &format!("selp.b32 #, %zero, %other, {register}")),
            8 => self.fresh(32, &format!("cvt.u32.u8 #, {register}")),
            16 => self.fresh(32, &format!("mov.b32 #, {{{register}, %any}}")),
            64 => self.fresh(32, &format!("mov.b64 {{_, #}}, {register}")),
            128 => {
                let half = self.fresh(64, &format!("mov.b128 {{#, _}}, {register}"));
                self.word_of(&half, 64, chain)
            }
            _ => register.to_owned(),
        }
    }

    fn keep_results(&mut self) {
        let sink = format!("[%home+{}]", BUFFER.sink);
        self.line(format!("st.volatile.global.b32 {sink}, %spare;"));
        for (name, operand) in self.outputs() {
            let (name, bits) = match operand.bits {
                1 => (self.fresh(32, &format!("selp.b32 #, 1, 0, {name}")), 32),
                bits => (name, bits),
            };
            self.line(format!("st.volatile.global.b{bits} {sink}, {name};"));
        }
    }
}
