//! What is known at one point of a program.

use std::rc::Rc;

use crate::values::{Context, Value};

/// Paths share their registers in pages of so many.
const PAGE: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    Unwritten,
    /// A value of which only the name is known.
    Unknown(u32),
    Value(Value),
    /// A result of the asynchronous operation that is this event.
    Late {
        event: usize,
        is_copy: bool,
    },
}

#[derive(Clone)]
pub(super) struct Path {
    pub context: Context,
    pub registers: Registers,
    /// The last nodes of the trace that lead here.
    pub nodes: Vec<usize>,
}

#[derive(Clone)]
pub(super) struct Registers(Vec<Rc<[Content; PAGE]>>);

impl Registers {
    pub fn new(count: usize) -> Self {
        let page = Rc::new([Content::Unwritten; PAGE]);
        Self(vec![page; count.div_ceil(PAGE)])
    }

    /// The work of copying the registers.
    pub fn size(&self) -> usize {
        1 + self.0.len() / 8
    }

    pub fn get(&self, register: usize) -> Content {
        self.0[register / PAGE][register % PAGE]
    }

    pub fn set(&mut self, register: usize, content: Content) {
        if self.get(register) != content {
            Rc::make_mut(&mut self.0[register / PAGE])[register % PAGE] = content;
        }
    }

    /// Gives each register that differs from `other`'s the content that `merge` makes of the two. Returns the work done.
    pub fn merge(
        &mut self,
        other: &Self,
        mut merge: impl FnMut(usize, Content, Content) -> Content,
    ) -> usize {
        let mut work = self.size();
        for (number, (own, other)) in self.0.iter_mut().zip(&other.0).enumerate() {
            if Rc::ptr_eq(own, other) {
                continue;
            }
            work += 4;
            let mut page = **own;
            for (place, content) in page.iter_mut().enumerate() {
                if *content != other[place] {
                    *content = merge(number * PAGE + place, *content, other[place]);
                }
            }
            // A page that stays shared need not be compared again.
            if page == **other {
                *own = other.clone();
            } else if page != **own {
                *own = Rc::new(page);
            }
        }
        work
    }
}
