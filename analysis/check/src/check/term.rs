//! Whether one register, constant or name can stand for an operand.

use ptxgen_binding::space::Space;
use ptxgen_isa_model::{Direction, Form, Operand, OperandKind, Symbol, Usage};
use ptxgen_syntax::{Access, AsmOperand, Class, Constant, Handle, Type};

use super::Checker;
use super::expected::Expected;
use super::misfit::Misfit;
use super::rules::{RULES, Takes};
use crate::reader::{Role, Term, Value};

/// How far a term that fits is from what the operand plainly is.
type Stretch = u32;

/// What a statement's terms refer to.
pub(super) struct Context<'a> {
    pub checker: &'a Checker<'a>,
    /// The operand list of inline assembly.
    pub asm_operands: &'a [AsmOperand],
}

impl Context<'_> {
    /// What a special register holds.
    pub fn special(&self, name: &str) -> Option<&Operand> {
        let form = self.checker.special_register(name)?;
        form.signature.operands.first()
    }
}

fn unless(fits: bool, misfit: Misfit) -> Result<(), Misfit> {
    if fits { Ok(()) } else { Err(misfit) }
}

impl Expected<'_> {
    /// `class` is what a register counts as, if not its own.
    pub fn check(
        &self,
        form: &Form,
        term: Term<'_>,
        class: Option<Class>,
        context: &Context<'_>,
    ) -> Result<Stretch, Misfit> {
        if term.value == Value::Unknown && term.asm_operand.is_none() {
            return Ok(0);
        }
        self.check_decoration(term)?;
        let stretch = match term.value {
            Value::Unknown => 0,
            Value::Sink => {
                let drops_element =
                    term.in_vector && self.is_result() && !self.takes(Takes::NoSink);
                unless(
                    self.operand.sink != Usage::Never || drops_element,
                    Misfit::Kind,
                )?;
                (self.operand.sink != Usage::Must).into()
            }
            _ if self.operand.sink == Usage::Must => return Err(Misfit::Kind),
            Value::Register(held) => self.check_register(held, class)?,
            Value::Constant(constant) => self.check_constant(constant, term, class)?,
            Value::Special(name) => self.check_special(name, term, context)?,
            Value::Variable(space, role) => self.check_variable(form, space, role)?,
            Value::Handle(handle) => self.check_handle(form, handle)?,
            // The manual moves a function's address only as `.u32` or `.u64`. ptxas accepts the types that it does
            // for a variable's address, and LLVM writes `.b64`.
            Value::Symbol(Symbol::Function | Symbol::Kernel)
                if self.operand.symbol == Some(Symbol::Variable)
                    && form.spelling.opcode() == "mov" =>
            {
                1
            }
            Value::Symbol(symbol) => self.check_symbol(&[symbol])?,
            Value::Undeclared => self.check_symbol(&[Symbol::Label, Symbol::MetadataLabel])?,
            Value::List => self.check_symbol(&[Symbol::FunctionParameter])?,
        };
        let bound = term
            .asm_operand
            .and_then(|index| context.asm_operands.get(usize::from(index)));
        let is_read_only = bound.is_some_and(|bound| bound.access == Access::Input);
        unless(!(self.is_result() && is_read_only), Misfit::BoundAsInput)?;
        Ok(stretch)
    }

    /// Whether ptxas takes the term all the same.
    pub fn tolerates(&self, misfit: &Misfit, term: Term<'_>, class: Option<Class>) -> bool {
        match (misfit, term.value) {
            // A vector with an untyped register takes any constant.
            (Misfit::Type, Value::Constant(_)) => class.is_some(),
            (Misfit::Type, Value::Register(held)) if held.class == Class::HalfPair => {
                let name = self.operand.value_type.as_bytes();
                let untyped = Type::new(Class::Bits, held.bits);
                self.takes(Takes::HalfPair)
                    && matches!(name, [b'u' | b's', b'0'..=b'9', ..])
                    && !self.is_dereferenced()
                    && self.takes_register(untyped)
            }
            (Misfit::Type, Value::Register(held)) => {
                let is_short = matches!(held.bits, 8 | 16) && !held.is_float();
                is_short && self.takes(Takes::ShortAddress) && term.asm_operand.is_none()
            }
            (Misfit::Selector, _) => term.selector.is_none(),
            (Misfit::Range, Value::Constant(Constant::Integer(value))) => {
                let mut ranges = self.rules.iter().filter_map(|rule| rule.range.as_ref());
                self.takes(Takes::AnyConstant) || ranges.any(|range| range.contains(value))
            }
            (Misfit::NarrowAddress, Value::Register(_)) => {
                // No pointer of the host language fits the register, so it cannot be meant.
                let is_bound_global =
                    term.asm_operand.is_some() && self.operand.space == Some(Space::Global);
                !self.takes(Takes::FullAddress) && !is_bound_global
            }
            _ => false,
        }
    }

    fn is_result(&self) -> bool {
        self.operand.direction != Direction::In
    }

    /// Whether the operand is an address in square brackets.
    pub fn is_dereferenced(&self) -> bool {
        self.leads_brackets && self.operand.space.is_some()
    }

    /// Checks the sign, the selector and the offset.
    fn check_decoration(&self, term: Term<'_>) -> Result<(), Misfit> {
        let operand = self.operand;
        let takes_sign = match term.sign {
            None => true,
            Some('!') => operand.bits == 1 && !self.is_result(),
            sign => sign == operand.negation,
        };
        unless(takes_sign, Misfit::Sign)?;
        let takes_offset = match term.value {
            Value::Register(held) => !self.is_result() && held != Type::PREDICATE,
            Value::Variable(..) | Value::Unknown => true,
            _ => false,
        };
        unless(!term.has_offset || takes_offset, Misfit::Offset)?;
        let takes_selector = match (term.selector, &operand.selector) {
            _ if matches!(term.value, Value::Special(_) | Value::Constant(_)) => true,
            (None, selector) => selector.as_ref().is_none_or(|selector| !selector.required),
            (Some(_), None) => false,
            (Some(given), Some(selector)) => selector.suffixes().iter().any(|it| it[1..] == *given),
        };
        unless(takes_selector, Misfit::Selector)
    }

    fn check_symbol(&self, meanings: &[Symbol]) -> Result<Stretch, Misfit> {
        let wanted = self.operand.symbol;
        unless(
            wanted.is_some_and(|symbol| meanings.contains(&symbol)),
            Misfit::Kind,
        )?;
        Ok(0)
    }

    fn check_register(&self, held: Type, class: Option<Class>) -> Result<Stretch, Misfit> {
        let operand = self.operand;
        unless(operand.is_register(), Misfit::Kind)?;
        let stretch = (held.bits != operand.bits).into();
        let counted = Type::new(class.unwrap_or(held.class), held.bits);
        if self.takes(Takes::OnlyBits) {
            unless(held.class == Class::Bits, Misfit::Type)?;
        }
        if self.is_dereferenced() || self.takes(Takes::EitherWidth) {
            unless(
                !held.is_float() && matches!(held.bits, 32 | 64),
                Misfit::Type,
            )?;
            self.check_address_width(held.bits)?;
        } else {
            unless(self.takes_register(counted), Misfit::Type)?;
        }
        Ok(stretch)
    }

    fn check_address_width(&self, bits: u16) -> Result<(), Misfit> {
        let is_far = matches!(self.operand.space, Some(Space::Generic | Space::Global));
        let needs_all = (is_far || self.takes(Takes::FullAddress)) && self.operand.bits == 64;
        unless(bits == 64 || !needs_all, Misfit::NarrowAddress)?;
        unless(
            bits == 32 || self.operand.space != Some(Space::Tensor),
            Misfit::Type,
        )
    }

    fn takes_register(&self, held: Type) -> bool {
        let operand = self.operand;
        let bits = if operand.bits == 1 {
            1
        } else {
            operand.bits.max(8)
        };
        let wanted = Type::named(&operand.value_type);
        let is_wider = held.bits > bits && bits > 1 && wanted.is_some() && self.takes(Takes::Wider);
        if held.bits != bits && !is_wider {
            return false;
        }
        if held.class == Class::Bits || (held.bits == bits && self.takes(Takes::AnyType)) {
            return true;
        }
        match wanted {
            Some(wanted) if wanted.class == Class::Bits => {
                !(held.is_float() && self.takes(Takes::NoFloat))
            }
            Some(wanted) if wanted.is_integer() => held.is_integer(),
            wanted => wanted == Some(held),
        }
    }

    fn check_constant(
        &self,
        constant: Constant,
        term: Term<'_>,
        class: Option<Class>,
    ) -> Result<Stretch, Misfit> {
        let operand = self.operand;
        if self.is_dereferenced() {
            unless(
                operand.space == Some(Space::Local) && constant.is_integer(),
                Misfit::Kind,
            )?;
            return Ok(0);
        }
        // The forms leave out the constants that no wrapper could take.
        let is_plain_input = operand.symbol.is_none()
            && !self.is_result()
            && !self.leads_brackets
            && (operand.bits == 128 || operand.space.is_some() || class.is_some());
        unless(
            operand.immediate != Usage::Never || is_plain_input,
            Misfit::Kind,
        )?;
        let wanted = Type::named(&operand.value_type);
        let is_untyped =
            wanted.is_none_or(|it| it.class == Class::Bits) && !self.takes(Takes::NoFloat);
        let takes_bits = |bits: u16| {
            is_untyped && (operand.bits == bits || (term.in_vector && operand.bits >= 32))
        };
        let is_float = wanted.is_some_and(|it| it.class == Class::Float);
        let suits = match constant {
            Constant::Integer(_) | Constant::UnknownInteger => !is_float,
            Constant::Single(_) => is_float || takes_bits(32),
            Constant::Double(_) | Constant::UnknownDouble => is_float || takes_bits(64),
        };
        unless(suits || self.takes(Takes::AnyType), Misfit::Type)?;
        if let (Constant::Integer(value), Some(range)) = (constant, &operand.range) {
            // A mask of 32 bits is often written -1.
            let is_full_mask = value == -1 && range.contains(u32::MAX.into());
            unless(range.contains(value) || is_full_mask, Misfit::Range)?;
        }
        // A constant stands for a number sooner than for a predicate.
        Ok((operand.bits == 1).into())
    }

    fn check_special(
        &self,
        name: &str,
        term: Term<'_>,
        context: &Context<'_>,
    ) -> Result<Stretch, Misfit> {
        // Then it is a label, or it is reported as undeclared.
        let Some(register) = context.special(name) else {
            return Ok(0);
        };
        let operand = self.operand;
        let is_named = operand.symbol == Some(Symbol::SpecialRegister);
        let is_taken = term.in_vector || self.takes(Takes::SpecialRegister);
        unless(
            is_named || (is_taken && !self.is_result() && operand.is_register()),
            Misfit::Kind,
        )?;
        let least = match RULES.narrow_reads.get(name) {
            _ if self.takes(Takes::Wider) => 8,
            Some(&least) => least,
            None => register.bits,
        };
        unless(
            (least..=register.bits).contains(&operand.bits) || self.is_dereferenced(),
            Misfit::Type,
        )?;
        Ok((!is_named).into())
    }

    fn check_variable(
        &self,
        form: &Form,
        space: Space,
        role: Option<Role>,
    ) -> Result<Stretch, Misfit> {
        let operand = self.operand;
        let is_named = matches!(
            operand.symbol,
            Some(Symbol::Variable | Symbol::FunctionParameter)
        );
        unless(is_named || self.is_dereferenced(), Misfit::Kind)?;
        let is_in_reach = match operand.space {
            None => true,
            Some(Space::Generic) => matches!(space, Space::Global | Space::Shared | Space::Local),
            Some(Space::SharedCluster) => space == Space::Shared,
            Some(wanted) => wanted == space,
        };
        unless(is_in_reach, Misfit::Space)?;
        let is_usable = match role {
            None => true,
            Some(Role::Argument) => self.leads_brackets,
            Some(Role::FunctionResult) => !self.leads_brackets || form.contract.writes,
            Some(Role::FunctionInput) => !form.contract.writes,
            Some(Role::KernelInput) => operand.symbol != Some(Symbol::FunctionParameter),
        };
        unless(is_usable, Misfit::Parameter)?;
        let is_cut_short = space == Space::Global && !self.leads_brackets && operand.bits == 32;
        unless(!is_cut_short, Misfit::NarrowAddress)?;
        Ok((!is_named).into())
    }

    fn check_handle(&self, form: &Form, handle: Handle) -> Result<Stretch, Misfit> {
        let operand = self.operand;
        if operand.symbol == Some(Symbol::Variable) && operand.space.is_none() {
            return Ok(0);
        }
        let is_for_surfaces = form.spelling.opcode().starts_with("su");
        let is_handle = operand.kind() == OperandKind::Register
            && operand.bits == 64
            && operand.immediate == Usage::Never
            && !self.is_result();
        let suits = match handle {
            Handle::Surface => is_for_surfaces && self.leads_brackets,
            Handle::Texture => !is_for_surfaces && self.leads_brackets,
            Handle::Sampler => !is_for_surfaces,
        };
        unless(is_handle && suits, Misfit::Kind)?;
        Ok(0)
    }
}
