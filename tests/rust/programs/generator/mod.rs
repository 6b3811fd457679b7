//! Writes a random Rust program from a seed. The program has one result on any CPU or GPU, and cannot panic.
//!
//! Only statements have effects, every loop is bounded, and indices are taken modulo the length.

mod expressions;
mod functions;
mod kernels;
mod operations;
mod places;
mod sharing;
mod statements;
pub mod types;
pub mod values;

use std::rc::Rc;

use fastrand::Rng;

use self::functions::Function;
use self::places::Place;
use self::types::{Declared, Repr, Scalar, Type};

/// A program runs as one block of so many threads.
pub const THREADS: usize = 64;

pub struct Program {
    pub seed: u64,
    /// The name of the program's module, and of the kernel in that module.
    pub name: String,
    pub source: String,
    pub parameters: Vec<Parameter>,
    pub has_barriers: bool,
}

pub struct Parameter {
    pub name: String,
    pub passing: Passing,
}

pub enum Passing {
    Value(Type),
    /// The address of a buffer that has an element for each thread.
    Input(Type),
    /// The address of such a buffer that the kernel writes, and may read.
    Output(Type),
    /// The address of the previous parameter's buffer.
    Alias,
}

impl Program {
    pub fn new(seed: u64) -> Self {
        Generator::new(seed).program(seed)
    }
}

struct Generator {
    random: Rng,
    /// A program has few types, so that its values meet often.
    scalars: Vec<Scalar>,
    compounds: Vec<Type>,
    /// The declarations so far.
    items: Vec<String>,
    functions: Vec<Function>,
    /// How many more functions may be written.
    spare_functions: u32,
    statics: Vec<Place>,
    /// The variables that the code being written can use.
    scope: Vec<Place>,
    /// The labels of the loops around that code.
    loops: Vec<String>,
    /// The type of a `return` there, if it may have one.
    returns: Option<Type>,
    names: usize,
}

impl Generator {
    fn new(seed: u64) -> Self {
        let mut generator = Self {
            random: Rng::with_seed(seed),
            scalars: Vec::new(),
            compounds: Vec::new(),
            items: Vec::new(),
            functions: Vec::new(),
            spare_functions: 0,
            statics: Vec::new(),
            scope: Vec::new(),
            loops: Vec::new(),
            returns: None,
            names: 0,
        };
        generator.choose_types();
        generator.spare_functions = generator.random.u32(..4);
        generator
    }

    fn choose_types(&mut self) {
        for _ in 0..self.random.usize(1..4) {
            let scalar = match self.random.u8(..12) {
                0..3 => Scalar::Float(32),
                3..5 => Scalar::Float(64),
                5 => Scalar::Bool,
                _ => self.any_integer(),
            };
            self.scalars.push(scalar);
        }
        for _ in 0..self.random.usize(..4) {
            let compound = self.new_compound();
            self.compounds.push(compound);
        }
        if self.one_in(4) {
            self.add_static();
        }
    }

    fn any_integer(&mut self) -> Scalar {
        let bits = self.pick(&[8, 8, 16, 16, 32, 32, 64, 64, 128]);
        self.pick(&[Scalar::Signed(bits), Scalar::Unsigned(bits)])
    }

    /// One of the program's scalars, or now and then another.
    fn scalar(&mut self) -> Scalar {
        if self.one_in(10) {
            let others = [Scalar::Float(32), Scalar::Float(64), self.any_integer()];
            return self.pick(&others);
        }
        self.pick(&self.scalars.clone())
    }

    fn integer(&mut self) -> Scalar {
        match self.scalar() {
            integer if integer.is_integer() => integer,
            _ => Scalar::Signed(32),
        }
    }

    fn any_type(&mut self) -> Type {
        self.type_that(|_| true)
    }

    /// Every scalar must meet the condition.
    fn type_that(&mut self, condition: impl Fn(&Type) -> bool) -> Type {
        let mut compounds = self.compounds.clone();
        compounds.retain(condition);
        if compounds.is_empty() || !self.one_in(3) {
            return self.scalar().into();
        }
        self.pick(&compounds)
    }

    fn new_compound(&mut self) -> Type {
        let is_small = |member: &Type| member.scalar_count() <= 6;
        let count = self.random.usize(1..5);
        let members = Vec::from_iter((0..count).map(|_| self.type_that(is_small)));
        let (packing, alignment) = (self.pick(&[1, 1, 2, 4]), self.pick(&[4, 8, 16]));
        match self.random.u8(..10) {
            0..3 if members[0].scalar_count() > 1 => members[0].array(count),
            0..3 => members[0].array(self.pick(&[2, 2, 2, 3, 4, 4, 4, 5, 8, 19])),
            3 => Type::Tuple(members),
            4 | 5 => {
                let repr = self.pick(&[Repr::Rust, Repr::C]);
                self.declare(Type::Enum, repr, members)
            }
            6 | 7 if members.iter().all(Type::can_be_packed) => {
                self.declare(Type::Struct, Repr::Packed(packing), members)
            }
            _ => {
                let repr = self.pick(&[Repr::Rust, Repr::C, Repr::C, Repr::Aligned(alignment)]);
                self.declare(Type::Struct, repr, members)
            }
        }
    }

    fn declare(&mut self, kind: fn(Rc<Declared>) -> Type, repr: Repr, members: Vec<Type>) -> Type {
        let name = self.name("T");
        let declared = kind(Rc::new(Declared {
            name,
            repr,
            members,
        }));
        self.items.push(declared.declaration());
        declared
    }

    /// Declares a table. It may lie behind a pointer, and that pointer at an odd address.
    fn add_static(&mut self) {
        let table = self.any_type().array(self.random.usize(1..5));
        let (name, value) = (self.name("S"), self.constant(&table));
        let (item, text) = match self.random.u8(..3) {
            0 => (format!("{table} = {value}"), name.clone()),
            1 => (
                format!("&{table} = &{value}"),
                format!("(**black_box(&{name}))"),
            ),
            _ => (
                format!("Odd<&{table}> = Odd(1, &{value})"),
                format!("(*{{ black_box(&{name}).1 }})"),
            ),
        };
        self.items.push(format!("static {name}: {item};"));
        self.statics.push(Place::constant(text, table));
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        self.random.choice(choices).unwrap().clone()
    }
}
