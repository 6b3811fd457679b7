//! What a kernel of the suite does before and after its case, and the steps that scenes are made of.

use ptx::kernel::{MatrixDescriptor, TensorMap};
use ptx::{Accumulator, Const, F16x2, Global, Local, Param, Shared, ptx, ptx_raw, sreg};

use crate::control::*;

ptx::shared! {
    static BARRIER: [u64; 2], align = 16;
    static DATA: [u8], align = 1024;
}
ptx::__private::global_asm!(".visible .const .align 32 .b8 constants[{}];", const CONSTANT_BYTES);

#[repr(C, align(32))]
pub struct LocalMemory(pub [u64; LOCAL_BYTES / 8]);

/// One thread's view of a launch.
#[derive(Clone, Copy)]
pub struct Harness {
    pub control: *mut Control,
    local: *mut LocalMemory,
}

impl Harness {
    /// Fills shared and local memory, and prepares the barrier.
    #[inline(always)]
    pub unsafe fn begin(
        control: *mut Control,
        parameter: *const TensorMap,
        local: *mut LocalMemory,
    ) -> Self {
        let harness = Self { control, local };
        harness.copy_shared(true);
        if let Some(home) = harness.local_home() {
            local.write_volatile(home.read());
        }
        if let Some(row) = harness.row()
            && (*control).in_parameter != 0
        {
            *row += parameter as u64;
        }
        if sreg::tid_x() == 0 {
            harness.prepare_barrier();
        }
        if thread() == 0 {
            (*control).addresses = harness.addresses(parameter);
        }
        ptx::fence_proxy_tensormap_generic_acquire_sys::<128>(
            harness.at::<u8>(TENSOR_MAP as u32).cast_const(),
        );
        ptx::fence_proxy_async();
        synchronize();
        harness
    }

    /// The thread's row, if it is to run the case.
    #[inline(always)]
    pub unsafe fn row(self) -> Option<*mut u64> {
        let Control {
            active,
            rows,
            row_words,
            ..
        } = *self.control;
        (thread() < active).then(|| self.at::<u64>(rows).add((thread() * row_words) as usize))
    }

    /// Waits for what the case started, and copies shared and local memory out.
    #[inline(always)]
    pub unsafe fn end(self) {
        self.note(1, 1);
        ptx::cp_async_wait_all();
        ptx::cp_async_bulk_commit_group();
        ptx::cp_async_bulk_wait_group::<0>();
        synchronize();
        if sreg::tid_x() == 0 {
            self.observe_barrier();
        }
        ptx::fence_proxy_async();
        synchronize();
        self.copy_shared(false);
        if let Some(home) = self.local_home() {
            home.write(self.local.read_volatile());
        }
    }

    /// Writes the thread's number to its shared memory, the later threads much later.
    #[inline(always)]
    pub unsafe fn send(self) {
        ptx::nanosleep_u32(thread() * 100);
        thread_slot().write(u64::from(thread()));
    }

    /// Reads what the thread whose number differs in these bits has sent.
    #[inline(always)]
    pub unsafe fn receive(self, bits: u32) {
        let (block, other) = (
            (thread() ^ bits) / sreg::ntid_x(),
            (thread() ^ bits) % sreg::ntid_x(),
        );
        let slot = ptx::mapa_shared_cluster_u32(
            DATA.address().add(other as usize * 16).to_cluster(),
            block,
        );
        self.note(2, ptx!("ld.volatile.shared::cluster.u64", slot));
    }

    #[inline(always)]
    pub unsafe fn start_copy_in(self) {
        ptx::cp_async_ca_shared_global::<8>(thread_slot(), self.thread_global());
    }

    #[inline(always)]
    pub unsafe fn start_copy_out(self) {
        ptx!(
            "cp.async.bulk.global.shared::cta.bulk_group",
            self.thread_global(),
            thread_slot(),
            16
        );
    }

    /// Multiplies a matrix of ones by the start of shared memory.
    #[inline(always)]
    pub unsafe fn start_product(self, sum: &mut Accumulator<f32, 4>, ones: [F16x2; 4]) {
        let b = MatrixDescriptor::new(DATA.address())
            .leading(128)
            .stride(256)
            .wgmma();
        ptx::wgmma_mma_async_sync_aligned_m64n8k16_f32_f16_f16_areg::<1, 1, 0>(sum, ones, b, true);
    }

    /// Writes the word that is `back` from the end of the row.
    #[inline(always)]
    pub unsafe fn note(self, back: u32, value: u64) {
        if let Some(row) = self.row() {
            row.add(((*self.control).row_words - back) as usize)
                .write_volatile(value);
        }
    }

    #[inline(always)]
    unsafe fn at<T>(self, offset: u32) -> *mut T {
        self.control.byte_add(offset as usize).cast()
    }

    #[inline(always)]
    unsafe fn thread_global(self) -> Global {
        Global::from_ptr(self.at(GLOBAL as u32 + 16 * thread()))
    }

    #[inline(always)]
    unsafe fn local_home(self) -> Option<*mut LocalMemory> {
        self.row().map(|_| {
            self.at::<LocalMemory>((*self.control).local)
                .add(thread() as usize)
        })
    }

    #[inline(always)]
    unsafe fn copy_shared(self, inward: bool) {
        let Control {
            shared,
            shared_bytes,
            ..
        } = *self.control;
        let image = self.at::<u64>(shared + sreg::cluster_ctarank() * shared_bytes);
        for index in
            (sreg::tid_x() as usize..shared_bytes as usize / 8).step_by(sreg::ntid_x() as usize)
        {
            let word = DATA.address().cast::<u64>().add(index);
            if inward {
                word.write(*image.add(index))
            } else {
                *image.add(index) = word.read()
            }
        }
    }

    #[inline(always)]
    unsafe fn addresses(self, parameter: *const TensorMap) -> Addresses {
        let both = |in_space: u64, generic: *const u8| Address {
            in_space,
            generic: generic as u64,
        };
        let in_blocks = |start: Shared| {
            let other = ptx::mapa_shared_cluster_u32(start.to_cluster(), 1);
            [
                both(start.to_bits().into(), start.to_ptr()),
                both(other.to_bits().into(), other.to_ptr()),
            ]
        };
        let (global, constant): (*const u8, u64);
        global = self.at(GLOBAL as u32);
        ptx_raw!("mov.u64 {}, constants;", out(reg64) constant);
        Addresses {
            global: both(Global::from_ptr(global).to_bits(), global),
            shared: in_blocks(DATA.address()),
            barriers: in_blocks(BARRIER.address().cast()),
            local: both(Local::from_ptr(self.local).to_bits(), self.local.cast()),
            constant: both(constant, Const::<u8>::from_bits(constant).to_ptr()),
            parameter: both(Param::from_ptr(parameter).to_bits(), parameter.cast()),
            cache_policy: ptx::createpolicy_fractional_l2_evict_first_b64(),
        }
    }

    #[inline(always)]
    unsafe fn prepare_barrier(self) {
        let (barrier, plan) = (
            BARRIER.address(),
            (*self.control).barriers[sreg::cluster_ctarank() as usize % 2],
        );
        if plan.count == 0 {
            return;
        }
        ptx::mbarrier_init_shared_b64(barrier, plan.count);
        if plan.expect_before > 0 {
            ptx::mbarrier_expect_tx_shared_b64(barrier, plan.expect_before);
        }
        let state_word = (*self.control).state_word as usize;
        for arrival in 1..=plan.arrivals_before {
            let state = match arrival < plan.count {
                true => ptx::mbarrier_arrive_nocomplete_shared_b64(barrier, 1),
                false => ptx::mbarrier_arrive_shared_b64(barrier),
            };
            if let Some(row) = self.row()
                && state_word > 0
            {
                row.add(state_word - 1).write(state);
            }
        }
    }

    #[inline(always)]
    unsafe fn observe_barrier(self) {
        let (barrier, plan) = (
            BARRIER.address(),
            &mut (*self.control).barriers[sreg::cluster_ctarank() as usize % 2],
        );
        if plan.patience == 0 {
            return;
        }
        if plan.complete_after > 0 {
            ptx::mbarrier_complete_tx_shared_b64(barrier, plan.complete_after);
        }
        let is_complete =
            |phase: u32| ptx::mbarrier_test_wait_parity_shared_b64(barrier, phase % 2);
        plan.completed = (0..plan.patience).any(|_| is_complete(0)).into();
        // An arrival at a barrier that waits only for bytes would be one too many.
        if plan.completed == 0 && plan.arrivals_before >= plan.count && plan.count > 0 {
            return;
        }
        for (phase, arrivals) in (plan.completed..).zip(&mut plan.arrivals) {
            while *arrivals < 100 && !is_complete(phase) {
                ptx::mbarrier_arrive_shared_b64(barrier);
                *arrivals += 1;
            }
        }
    }
}

/// The thread's number within the cluster.
#[inline(always)]
pub fn thread() -> u32 {
    sreg::cluster_ctarank() * sreg::ntid_x() + sreg::tid_x()
}

#[inline(always)]
pub fn thread_slot() -> Shared<u64> {
    DATA.address().add(sreg::tid_x() as usize * 16).cast()
}

#[inline(always)]
unsafe fn synchronize() {
    ptx::barrier_cluster_arrive();
    ptx::barrier_cluster_wait();
}
