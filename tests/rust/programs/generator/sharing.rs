//! Arrays that the threads share through references, which live across barriers.
//!
//! A barrier ends each phase. Within a phase, every thread either only reads an array, or uses one element that no other
//! thread does, or applies the same commutative atomic operation. So no result depends on the order of the threads.

use itertools::Itertools;

use super::functions::INLINING;
use super::kernels::Interface;
use super::places::Place;
use super::types::{Scalar, Type};
use super::{Generator, Passing, THREADS};

const COMMUTATIVE: [&str; 7] = ["add", "sub", "and", "or", "xor", "min", "max"];
const ORDERINGS: [&str; 5] = ["Relaxed", "Acquire", "Release", "AcqRel", "SeqCst"];

#[derive(Clone)]
struct Array {
    name: String,
    element: Type,
    access: Access,
    /// A `&` parameter of the kernel that points to the same memory.
    view: Option<String>,
}

#[derive(Clone, Copy)]
enum Access {
    Exclusive,
    Cells,
    Atomics,
}

impl Array {
    fn reference_type(&self) -> String {
        let element = &self.element;
        match self.access {
            Access::Exclusive => format!("&mut [{element}; {THREADS}]"),
            Access::Cells => format!("&[Cell<{element}>; {THREADS}]"),
            Access::Atomics => {
                format!("&[Atomic{}; {THREADS}]", element.to_string().to_uppercase())
            }
        }
    }
}

impl Generator {
    /// The body of a kernel with barriers.
    pub(super) fn phases(&mut self, interface: &mut Interface) -> String {
        let (mut code, mut arrays) = (String::new(), Vec::new());
        for _ in 0..self.random.usize(1..3) {
            let mut array = self.new_array();
            code += &self.provide(&mut array, interface);
            arrays.push(array);
        }
        code + "barrier();\n" + &self.some_phases(&arrays, 2)
    }

    fn new_array(&mut self) -> Array {
        let access = self.pick(&[
            Access::Exclusive,
            Access::Exclusive,
            Access::Cells,
            Access::Atomics,
        ]);
        let element = match (access, self.any_integer()) {
            (Access::Atomics, integer) if integer.bits() == 128 => Scalar::Unsigned(32).into(),
            (Access::Atomics, integer) => integer.into(),
            _ => self.type_that(Type::has_layout),
        };
        Array {
            name: self.name("array"),
            element,
            access,
            view: None,
        }
    }

    /// Makes the array a parameter, or declares it in shared memory or as a static.
    fn provide(&mut self, array: &mut Array, interface: &mut Interface) -> String {
        let (name, element) = (&array.name, &array.element);
        let reference = array.reference_type();
        if self.one_in(3) {
            let (memory, value) = (
                self.pick(&["shared", "global"]),
                self.expression(element, 0),
            );
            return format!(
                "let memory = in_{memory}_memory!({element});\nmemory.add(me).write({value});\n\
                 let {name}: {reference} = &mut *memory.cast();\n"
            );
        }
        interface.add(name, &reference, Passing::Output(element.clone()));
        if matches!(array.access, Access::Exclusive) && self.random.bool() {
            let view = self.name("view");
            interface.add(&view, &format!("&[{element}; {THREADS}]"), Passing::Alias);
            array.view = Some(view);
        }
        String::new()
    }

    /// Phases that write and phases that read, in turn. They may be in a loop or in a function.
    fn some_phases(&mut self, arrays: &[Array], nesting: u32) -> String {
        // LLVM can reuse or drop an access only if it has the same address as another.
        let indices = [(); 2].map(|()| self.distinct_index());
        let (mut code, mut writes) = (String::new(), self.random.bool());
        for _ in 0..self.random.usize(1..4) + nesting as usize {
            code += &match self.random.u8(..8) {
                0 if nesting > 0 => self.phases_in_a_function(arrays),
                1 if nesting > 0 => {
                    let (counter, count) = (self.counter(), self.random.u32(2..4));
                    let head = format!("for {} in 0..{count}u32", counter.text);
                    let body = self.with([counter], |it| it.some_phases(arrays, 0));
                    format!("{head} {{\n{body}}}\n")
                }
                _ => self.phase(arrays, &indices, writes),
            };
            writes = !writes;
        }
        code
    }

    /// An index that differs from thread to thread.
    fn distinct_index(&mut self) -> String {
        let (factor, shift) = (self.pick(&[1, 3, 63]), self.random.usize(1..THREADS));
        self.pick(&[
            "me".into(),
            format!("me ^ {shift}"),
            format!("(me * {factor} + {shift}) % {THREADS}"),
        ])
    }

    fn phase(&mut self, arrays: &[Array], indices: &[String], writes: bool) -> String {
        let mut code = String::new();
        for array in arrays {
            let index = self.pick(indices);
            if writes {
                code += &self.write(array, &index);
            } else {
                code += &self.read(array, &index);
                code += &self.read(array, &indices[0]);
            }
        }
        if self.one_in(3) {
            code += &self.statements(1, 1);
        }
        code + "barrier();\n"
    }

    fn read(&mut self, array: &Array, index: &str) -> String {
        let name = array.view.as_ref().unwrap_or(&array.name);
        let method = match array.access {
            Access::Exclusive => "",
            Access::Cells => ".get()",
            Access::Atomics => self.pick(&[".load(Relaxed)", ".load(Acquire)", ".load(SeqCst)"]),
        };
        self.let_statement(array.element.clone(), &format!("{name}[{index}]{method}")) + "\n"
    }

    fn write(&mut self, array: &Array, index: &str) -> String {
        let (slot, element) = (format!("{}[{index}]", array.name), array.element.clone());
        let code = match array.access {
            Access::Exclusive => self.assignment_to(&Place::mutable(slot, element)),
            Access::Cells => {
                let old = Place::constant(format!("{slot}.get()"), element.clone());
                let value = self.with([old], |it| it.expression(&element, 1));
                format!("{slot}.set({value});")
            }
            Access::Atomics => return self.atomic_operation(array, &slot) + "\n",
        };
        if self.one_in(4) {
            format!("if {} {{ {code} }}\n", self.condition(0))
        } else {
            code + "\n"
        }
    }

    fn atomic_operation(&mut self, array: &Array, slot: &str) -> String {
        let (value, ordering) = (self.expression(&array.element, 1), self.pick(&ORDERINGS));
        let fetch = format!("fetch_{}({value}, {ordering})", self.pick(&COMMUTATIVE));
        let old = match self.random.u8(..8) {
            0..3 => return format!("{}[me % {}].{fetch};", array.name, self.random.u8(1..20)),
            3 => format!("{slot}.swap({value}, {ordering})"),
            4 => format!("{slot}.fetch_nand({value}, {ordering})"),
            5 => {
                let guess = self.expression(&array.element, 0);
                let expected = self.pick(&[guess, format!("{slot}.load(Relaxed)")]);
                format!(
                    "{slot}.compare_exchange({expected}, {value}, {ordering}, Relaxed).unwrap_or_else(|old| !old)"
                )
            }
            _ => format!("{slot}.{fetch}"),
        };
        self.let_statement(array.element.clone(), &old)
    }

    fn phases_in_a_function(&mut self, arrays: &[Array]) -> String {
        // The memory behind a `&` may change only if that is a kernel's own parameter.
        let mut arrays = arrays.to_vec();
        for array in &mut arrays {
            array.view = None;
        }
        let (name, inlining) = (self.name("f_"), self.pick(&INLINING));
        let of = arrays[0].element.clone();
        let (parameter, argument) = (self.binding(of.clone()), self.expression(&of, 0));
        let references = arrays.iter();
        let references = references.map(|it| format!("{}: {}", it.name, it.reference_type()));
        let head = format!(
            "{inlining} unsafe fn {name}(me: usize, {}: {of}, {}) -> {of}",
            parameter.text,
            references.format(", ")
        );
        let body = self.in_function(vec![parameter], None, |it| {
            it.some_phases(&arrays, 1) + &it.expression(&of, 1)
        });
        self.items.push(format!("{head} {{\n{body}\n}}"));
        let names = arrays.iter().map(|array| &array.name).join(", ");
        self.let_statement(of, &format!("{name}(me, {argument}, {names})")) + "\n"
    }
}
