//! Global memory, and the modules and launches that use it.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use ptxgen_launch::{Limits, volume};
use rustc_hash::FxHashSet;

use crate::context::GridState;
use crate::error::Error;
use crate::hazards::GridFlags;
use crate::kernel::Kernel;
use crate::launch::{Launch, Report, Shape};
use crate::memory::global::{Area, Global};
use crate::module::Module;
use crate::registers::word_of;
use crate::schedule;

/// The size of the structure through which cooperative groups synchronise a grid.
const WORKSPACE_BYTES: usize = 8;

/// Buffers, a module's variables and the heap keep their contents from one launch to the next.
pub struct Machine {
    global: Global,
    most_steps: u64,
    launches: u64,
    stop: Arc<AtomicBool>,
}

impl Default for Machine {
    fn default() -> Self {
        Self::new(Limits::default())
    }
}

impl Machine {
    pub fn new(limits: Limits) -> Self {
        Self {
            global: Global::new(limits.memory_bytes),
            most_steps: limits.steps,
            launches: 0,
            stop: Arc::default(),
        }
    }

    /// Has each later launch end with a fault soon after another thread sets `stop`.
    pub fn stop_when(&mut self, stop: Arc<AtomicBool>) {
        self.stop = stop;
    }

    /// Makes a buffer in global memory, and returns its address. Faults call it by its name.
    pub fn allocate(&mut self, name: &str, contents: Vec<u8>) -> Result<u64, Error> {
        let bytes = contents.len() as u64;
        self.global.add(Area::Buffers, name, bytes, 1, || contents)
    }

    /// Makes a buffer of zeros. One past the limit is refused before it takes any memory.
    pub fn allocate_zeros(&mut self, name: &str, bytes: u64) -> Result<u64, Error> {
        self.global.add_zeros(Area::Buffers, name, bytes, 1)
    }

    /// Makes a buffer of zeros for a view that starts `offset` bytes into an allocation, and so has that alignment.
    pub fn allocate_view(&mut self, name: &str, bytes: u64, offset: u64) -> Result<u64, Error> {
        let start = self.allocate_zeros(name, bytes)?;
        Ok(self.global.skew(start, offset))
    }

    /// The buffer or the variable that starts at an address.
    pub fn buffer(&self, address: u64) -> Option<&[u8]> {
        self.global.starting_at(address)
    }

    pub fn buffer_mut(&mut self, address: u64) -> Option<&mut [u8]> {
        self.global.starting_at_mut(address)
    }

    /// Gives the buffer that an address is in another name. Any other address is ignored.
    pub fn rename(&mut self, address: u64, name: &str) {
        let buffer = self
            .global
            .buffers()
            .find(|it| (it.start..=it.end).contains(&address));
        if let Some(allocation) = buffer.and_then(|it| self.global.allocation_mut(it.start)) {
            allocation.name = name.into();
        }
    }

    /// Removes a buffer, and returns its contents.
    pub fn free(&mut self, address: u64) -> Option<Vec<u8>> {
        self.global.free_buffer(address)
    }

    /// Lets the next buffers take the addresses of the freed ones. Otherwise those addresses stay unused, so that an
    /// access to a freed buffer is a fault.
    pub fn reuse_addresses(&mut self) {
        self.global.forget_freed_buffers();
    }

    /// Reads a module, and gives its variables their places and their first values.
    pub fn load(&mut self, text: &str) -> Result<Module, Error> {
        Module::load(text, &mut self.global)
    }

    /// Runs a kernel of a module that this machine loaded, on the threads of rayon's current pool. The result does not
    /// depend on how many those are.
    pub fn launch(&mut self, kernel: &Kernel, launch: &Launch) -> Result<Report, Error> {
        let shape = Shape::new(launch, &kernel.bounds)?;
        let parameters = kernel.pack(&launch.arguments)?;
        let warps = u128::from(volume(shape.grid)) * u128::from(shape.warps_in_block());
        let limit = self.most_steps;
        if warps > limit.into() {
            return Err(Error::StepLimit { warps, limit });
        }
        let capacity = schedule::capacity(kernel, &shape);
        let is_all_resident = volume(shape.clusters()) <= capacity;
        if launch.is_cooperative && !is_all_resident {
            return Err(Error::Refused(format!(
                "a cooperative grid must fit the GPU at once, and this one has {} blocks; at most {} of them fit",
                volume(shape.grid),
                capacity * u64::from(shape.blocks_in_cluster())
            )));
        }
        let workspace = self.allocate("the grid's workspace", vec![0; WORKSPACE_BYTES])?;
        self.launches += 1;
        let grid = GridState {
            shape,
            number: self.launches,
            profiles: launch.profiles,
            workspace: if is_all_resident { workspace } else { 0 },
            finds_hazards: launch.finds_hazards,
            unwritten: self.unwritten_buffers(kernel, &parameters, workspace),
            stop: self.stop.clone(),
        };
        let bytes = parameters.len() as u64;
        let added = self
            .global
            .add(Area::Parameters, "the parameters", bytes, 1, || parameters);
        let report = added.and_then(|address| {
            let report = schedule::run(kernel, &grid, &mut self.global, launch.seed, limit);
            self.global.remove(address);
            report
        });
        self.global.remove(workspace);
        self.global.flags = GridFlags::default();
        report
    }

    /// The addresses of the buffers that none of the pointers leads to through which the kernel writes.
    fn unwritten_buffers(
        &self,
        kernel: &Kernel,
        parameters: &[u8],
        workspace: u64,
    ) -> Vec<Range<u64>> {
        let Some(offsets) = &kernel.written_pointers else {
            return Vec::new();
        };
        let mut written = FxHashSet::from_iter([workspace]);
        for bytes in offsets
            .iter()
            .filter_map(|&offset| parameters.get(offset as usize..))
        {
            written.extend(self.global.near(word_of(bytes)).map(|it| it.start));
        }
        let buffers = self
            .global
            .buffers()
            .filter(|it| !written.contains(&it.start));
        buffers.collect()
    }
}
