//! Kernels that compare the hand-written helpers of the `ptx` crate with plain Rust, on the GPU.
//!
//! Each runs as one block of `HELPER_THREADS`, on zeroed memory that starts with a `Report`.

use core::array;
use core::hint::black_box;

use ptx::atomic::{Ordering, Scope};
use ptx::{Bf16, Bf16x2, F16, F16x2, Global, Shared, ptx, warp};

use crate::shared::{HELPER_THREADS, Report};

const THREADS: usize = HELPER_THREADS;

macro_rules! check {
    ($report:ident, $condition:expr) => {{
        (*$report).has_checked = 1;
        if !$condition {
            (*$report).failed_line = line!();
        }
    }};
}

fn thread() -> usize {
    ptx!("%tid.x") as usize
}

#[inline(always)]
unsafe fn synchronize() {
    ptx!("bar.sync", 0);
}

/// The memory after the report.
fn scratch<T>(report: *mut Report) -> Global<T> {
    Global::from_ptr(report).byte_add(256).cast()
}

#[derive(Clone, Copy, PartialEq)]
#[repr(C, align(16))]
struct Vectors([f64; 4]);

#[derive(Clone, Copy, PartialEq)]
#[repr(C, align(32))]
struct Padded(u8, u64, u16);

/// Passes each thread's value to its neighbour, through either memory and through each shuffle.
#[inline(always)]
unsafe fn pass_on<T: Copy + PartialEq>(report: *mut Report, value_of: impl Fn(usize) -> T) {
    let (me, lane, mine) = (thread(), thread() % 32, value_of(thread()));
    let (global, shared) = (scratch::<T>(report), ptx::shared_array!([T; THREADS]));
    global.add(me).write(mine);
    shared.at(me).write(mine);
    synchronize();
    let theirs = value_of(me ^ 1);
    check!(report, global.add(me ^ 1).read() == theirs);
    check!(
        report,
        global.add(me ^ 1).to_ptr().read_volatile() == theirs
    );
    check!(report, shared.at(me ^ 1).read() == theirs);
    check!(report, shared.at(me ^ 1).to_ptr().read_volatile() == theirs);
    check!(report, warp::shuffle_xor(mine, 1, warp::ALL) == theirs);
    check!(
        report,
        warp::shuffle(mine, 37, warp::ALL) == value_of(me - lane + 5)
    );
    let (below, above) = (
        if lane < 3 { me } else { me - 3 },
        if lane > 28 { me } else { me + 3 },
    );
    check!(
        report,
        warp::shuffle_up(mine, 3, warp::ALL) == value_of(below)
    );
    check!(
        report,
        warp::shuffle_down(mine, 3, warp::ALL) == value_of(above)
    );
    synchronize();
}

#[ptx::kernel]
unsafe fn helpers_move_values(report: *mut Report) {
    pass_on(report, |n| n % 3 == 0);
    pass_on(report, |n| [n as u8, 200, !n as u8]);
    pass_on(report, |n| [-(n as i16); 3]);
    pass_on(report, |n| (n as f32, n as u8));
    pass_on(report, |n| (n as u64) << 40 | 7);
    pass_on(report, |n| (n as u128) << 100 | 1 << 70 | 9);
    pass_on(report, |n| {
        Vectors(array::from_fn(|at| (n * 4 + at) as f64 / 3.0))
    });
    pass_on(report, |n| Padded(n as u8, !(n as u64), 999));
}

#[inline(always)]
fn instance<const NUMBER: u32>() -> Shared<u32> {
    ptx::shared_array!([u32; 1]).address()
}

#[ptx::kernel]
unsafe fn helpers_shared_arrays(report: *mut Report) {
    #[inline(never)]
    fn elsewhere() -> Shared<u32> {
        instance::<1>()
    }
    check!(report, instance::<1>() == elsewhere());
    check!(report, instance::<1>() != instance::<2>());
    let [first, second] = [
        ptx::shared_array!([u8; 3]),
        ptx::shared_array!([u8; 3], align = 128),
    ];
    check!(report, first.address() != second.address());
    check!(report, second.address().to_bits() % 128 == 0);
}

/// Every thread applies each operation once, to a cell of its own.
macro_rules! check_atomics {
    ($report:ident, $cells:expr, $scope:expr, $ordering:expr, $($type:ty),*) => {$({
        let cells = $cells.cast::<$type>();
        let cell = |index: usize| cells.add(index).atomic($scope);
        let value_of = |thread: usize| ((thread as $type).wrapping_sub(9)).wrapping_mul(0x0123_4567);
        let (mine, all) = (value_of(thread()), || (0..THREADS).map(value_of));
        cell(thread() % 8).store(if thread() % 8 == 7 { !0 } else { 0 }, Ordering::Release);
        synchronize();
        cell(0).fetch_add(mine, $ordering);
        cell(1).fetch_sub(mine, $ordering);
        cell(2).fetch_min(mine, $ordering);
        cell(3).fetch_max(mine, $ordering);
        cell(4).fetch_or(mine & 0xf0f0, $ordering);
        cell(5).fetch_xor(mine, $ordering);
        let mut seen = 0;
        while let Err(found) = cell(6).compare_exchange(seen, seen + 2, $ordering) {
            seen = found;
        }
        cell(7).fetch_and(mine | 0xff00, $ordering);
        synchronize();
        let sum = all().fold(0, <$type>::wrapping_add);
        let expected = [
            sum,
            sum.wrapping_neg(),
            all().fold(0, Ord::min),
            all().fold(0, Ord::max),
            all().fold(0, |a, b| a | b & 0xf0f0),
            all().fold(0, |a, b| a ^ b),
            2 * THREADS as $type,
            all().fold(!0, |a, b| a & (b | 0xff00)),
        ];
        check!($report, array::from_fn(|index| cell(index).load(Ordering::Acquire)) == expected);
        synchronize();
    })*};
}

#[ptx::kernel]
unsafe fn helpers_atomics(report: *mut Report) {
    let (global, shared) = (
        scratch::<u64>(report),
        ptx::shared_array!([u64; 8]).address(),
    );
    check_atomics!(report, global, Scope::Device, Ordering::Relaxed, u32, i64);
    check_atomics!(report, global, Scope::System, Ordering::SeqCst, i32, u64);
    check_atomics!(report, shared, Scope::Block, Ordering::AcqRel, u32, i64);
    check_atomics!(report, shared, Scope::Cluster, Ordering::Acquire, i32, u64);

    let (single, double) = (global.add(8).cast::<f32>(), global.add(9).cast::<f64>());
    single
        .atomic(Scope::Device)
        .fetch_add(0.5, Ordering::Release);
    double
        .atomic(Scope::Block)
        .fetch_add(0.25, Ordering::Relaxed);
    synchronize();
    check!(
        report,
        (single.read(), double.read()) == (THREADS as f32 / 2.0, THREADS as f64 / 4.0)
    );
    let mine = global.add(16 + thread()).cast::<f64>().atomic(Scope::Block);
    check!(
        report,
        [1.5, 2.5].map(|new| mine.swap(new, Ordering::Relaxed)) == [0.0, 1.5]
    );
}

/// Every value against a few others. `f32` has enough bits that rounding twice changes nothing.
macro_rules! check_halves {
    ($report:ident, $half:ident, $pair:ident) => {
        for bits in (thread()..1 << 16).step_by(THREADS) {
            let (a, b) = (
                $half(bits as u16),
                $half((bits as u16).wrapping_mul(40_503)),
            );
            let (x, y) = (a.to_f32(), b.to_f32());
            let same = |got: $half, exact: f32| {
                got.0 == $half::from_f32(exact).0 || exact.is_nan() && got.to_f32().is_nan()
            };
            check!($report, same(a, x) && same(-a, -x));
            check!($report, (a == b) == (x == y) && (a == -a) == (x == 0.0));
            let pair = $pair::from([a, b]);
            check!(
                $report,
                (pair != black_box(pair)) == (x.is_nan() || y.is_nan())
            );
            check!(
                $report,
                same(a + b, x + y)
                    && same(a - b, x - y)
                    && same(a * b, x * y)
                    && same(a / b, x / y)
            );
            let [low, high] = <[$half; 2]>::from(
                $pair::from_f32([x, y]) - $pair::from([b, b]) * $pair::from([a, b]),
            );
            check!(
                $report,
                same(low, x - (b * a).to_f32()) && same(high, y - (b * b).to_f32())
            );
        }
    };
}

#[ptx::kernel]
unsafe fn helpers_halves(report: *mut Report) {
    check_halves!(report, F16, F16x2);
    check_halves!(report, Bf16, Bf16x2);
}

macro_rules! check_unrolling {
    ($report:ident, $factor:expr, $range:expr) => {{
        let (mut plain, mut unrolled) = (1u64, 1u64);
        macro_rules! step {
            ($digest:ident, $item:ident) => {{
                if $item % 5 == 3 {
                    continue;
                } else if $item == 41 {
                    break;
                }
                $digest = $digest.wrapping_mul(31) ^ $item as u64;
            }};
        }
        for item in $range {
            step!(plain, item)
        }
        ptx::unroll!(
            $factor,
            for item in $range {
                step!(unrolled, item)
            }
        );
        check!($report, plain == unrolled);
    }};
}

#[ptx::kernel]
unsafe fn helpers_unrolling(report: *mut Report) {
    let end = thread() as i32;
    check_unrolling!(report, 1, 0..end);
    check_unrolling!(report, 4, 7..end);
    check_unrolling!(report, THREADS / 8, -9..=end);
    check_unrolling!(report, 3, (end..100).step_by(1 + thread() % 4));
    check_unrolling!(report, 8, 0..8);
    check_unrolling!(report, 5 - !0 % 7, 0..end);

    // This body has no macro, so it is written out four times.
    let mut sum = 0;
    ptx::unroll!(
        4,
        for item in 0..end {
            if item == 41 {
                break;
            } else if item % 2 == 1 {
                continue;
            }
            sum += item;
        }
    );
    check!(report, sum == (0..end.min(41)).step_by(2).sum());

    // Each array in a body is one array, even that of a generic function which takes a closure.
    #[inline(always)]
    fn array_for(_: impl Fn()) -> Shared<i32> {
        ptx::shared_array!([i32; THREADS]).at(thread())
    }
    macro_rules! check_counter {
        ($slot:expr) => {
            ptx::unroll!(
                4,
                for item in 0..end {
                    let slot = $slot;
                    slot.write(if item == 0 { 1 } else { slot.read() + 1 });
                    sum = slot.read();
                }
            );
            check!(report, sum == end);
        };
    }
    check_counter!(ptx::shared_array!([i32; THREADS]).at(thread()));
    check_counter!(array_for(|| ()));
}

/// The builder makes this read the parameter in place.
#[ptx::kernel]
unsafe fn helpers_table(report: *mut Report, table: [u16; THREADS]) {
    check!(report, table[thread() % THREADS] == 3 * thread() as u16 + 1);
}
