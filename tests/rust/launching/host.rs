//! Tests of `ptx-host`, through the functions that `ptxgen build --host` writes for `kernels.rs`.
//!
//! They use a GPU if there is one, and must pass on both.

#![cfg(test)]

use std::fmt::Debug;
use std::thread;

use ptx_host::{Device, Launch, Limits, Memory, Null, Result, Swizzle, TensorFill, TensorMap};

mod generated {
    include!(env!("KERNELS"));
}

use generated::Kernels;

fn start() -> (Device, Kernels) {
    start_on(Device::new())
}

fn start_on(device: Result<Device>) -> (Device, Kernels) {
    let device = device.unwrap();
    let kernels = Kernels::load(&device).unwrap();
    (device, kernels)
}

#[track_caller]
fn assert_fails<T>(result: Result<T>, parts: &[&str]) {
    let message = result.err().expect("an error").to_string();
    assert!(parts.iter().all(|it| message.contains(it)), "{message}");
}

fn count(length: u32) -> Vec<u32> {
    (0..length).collect()
}

#[track_caller]
fn assert_is<T: PartialEq + Debug>(got: Result<Vec<T>>, wanted: impl IntoIterator<Item = T>) {
    assert_eq!(got.unwrap(), Vec::from_iter(wanted));
}

#[test]
fn large_shared_memory_needs_no_opt_in_and_too_much_is_named() -> Result<()> {
    let (device, kernels) = start();
    let values = device.upload(&count(64))?;
    unsafe { kernels.reverse_far(Launch::grid(1), &values)? };
    assert_is(values.download(), (0..64).rev());
    unsafe { kernels.reverse(Launch::new(1, 64).shared(100_000), &values, true)? };
    assert_is(values.download(), 0..64);

    let reverse = |launch| unsafe { kernels.reverse(launch, &values, true) };
    assert_fails(
        reverse(Launch::new(1, 64).shared(300_000)),
        &["`reverse`", "300000 of dynamic", "232448"],
    );
    assert_fails(
        reverse(Launch::new(1, 64).shared(1 << 32)),
        &["4294967296 bytes"],
    );
    assert_fails(
        reverse(Launch::new(1, 64)),
        &["dynamic shared memory", ".shared(bytes)"],
    );
    assert_fails(
        unsafe { kernels.reverse_far(Launch::grid(1).shared(64), &values) },
        &["needs 204800 bytes", "gives 64"],
    );
    Ok(())
}

#[test]
fn a_wrong_block_or_grid_is_refused_with_the_right_one() -> Result<()> {
    let (device, kernels) = start();
    let mut values = device.upload(&count(128))?;
    assert_fails(
        unsafe { kernels.reverse_far(Launch::new(1, 32), &values) },
        &["`reverse_far`", "64,1,1, not 32,1,1"],
    );
    for (launch, part) in [
        (Launch::grid(1), "states no block"),
        (
            Launch::new(1, [64, 32]),
            "2048 threads, and the most is 1024",
        ),
        (Launch::new(0, 32), "grid's size in x is 0"),
        (Launch::new((1, -1), 32), "grid's size in y is -1"),
        (Launch::new([1, 70_000], 32), "from 1 to 65535"),
        (Launch::new((1usize << 32) + 1, 32), "4294967297"),
        (Launch::new(100_000, 256).cooperative(), "cooperative"),
        (Launch::covering(10, 0), "block's size in x is 0"),
    ] {
        assert_fails(unsafe { kernels.increment(launch, &mut values) }, &[part]);
    }
    if device.is_gpu() {
        let launched = unsafe { kernels.many_registers(Launch::new(1, 1024), &mut values) };
        assert_fails(launched, &["registers", "max_threads = 1024"]);
    }
    assert_is(values.download(), 0..128);
    Ok(())
}

#[test]
fn clusters_come_from_the_kernel_or_from_the_launch() -> Result<()> {
    let (device, kernels) = start();
    let out = device.zeros(16)?;
    unsafe { kernels.ranks_in_pairs(Launch::grid(16), &out)? };
    assert_is(out.download(), (0..16).map(|block| block % 2));
    unsafe { kernels.ranks(Launch::new(16, 1).cluster(16), &out)? };
    assert_is(out.download(), 0..16);
    let in_pairs = |launch| unsafe { kernels.ranks_in_pairs(launch, &out) };
    assert_fails(
        in_pairs(Launch::grid(3)),
        &["multiple of the cluster 2,1,1"],
    );
    assert_fails(in_pairs(Launch::grid(4).cluster(4)), &["2,1,1, not 4,1,1"]);
    Ok(())
}

#[test]
fn a_deep_stack_needs_no_setting() -> Result<()> {
    let (device, kernels) = start();
    let mut out = device.zeros(1)?;
    unsafe { kernels.recurse(Launch::new(1, 1), 16, &mut out)? };
    assert_is(out.download(), [136]);
    assert_fails(
        unsafe { kernels.recurse(Launch::new(1, 1), 1, &mut Null) },
        &["`out`", "needs an element"],
    );
    Ok(())
}

#[test]
fn views_casts_and_empty_buffers_reach_just_their_elements() -> Result<()> {
    let (device, kernels) = start();
    let values = device.filled(7u32, 6)?;
    values.slice(4..)?.write(&[1, 2])?;
    unsafe {
        kernels.increment(
            Launch::covering(3, 2).overlapping(),
            &mut values.slice(1..=3)?,
        )?;
        device.synchronize()?;
        kernels.swap_pairs(Launch::new(1, 3).cooperative(), &mut values.cast()?)?;
        kernels.increment(Launch::covering(0, 32), &mut device.upload(&[])?)?;
    }
    assert_is(values.download(), [8, 7, 8, 8, 2, 1]);
    assert_is(values.slice(6..)?.download(), []);
    let mut length = device.zeros(1)?;
    for (given, wanted) in [
        (&Null as &dyn Memory<u32>, 99),
        (&values.slice(..0)?, 0),
        (&values, 6),
    ] {
        unsafe { kernels.measure(Launch::new(1, 1), given, &mut length)? };
        assert_is(length.download(), [wanted]);
    }
    assert_fails(values.slice(2..7), &["2..7", "6 elements"]);
    assert_fails(values.write(&[1]), &["1 values into 6"]);
    assert_fails(
        values.cast::<[u32; 4]>(),
        &["24 bytes are no multiple of 16"],
    );
    assert_fails(values.slice(1..5)?.cast::<u64>(), &["multiple of 8 bytes"]);
    assert_fails(device.zeros::<u32>(usize::MAX), &["larger than any memory"]);
    assert_fails(device.zeros::<u8>(1 << 50), &["1125899906842624 bytes"]);
    Ok(())
}

#[test]
fn memory_of_another_device_is_refused_and_that_of_another_stream_keeps_its_order() -> Result<()> {
    let (device, kernels) = start();
    let mut elsewhere = Device::runner()?.zeros(1)?;
    assert_fails(
        unsafe { kernels.increment(Launch::new(1, 1), &mut elsewhere) },
        &["`values` is on another device"],
    );

    let (length, rounds) = if device.is_gpu() {
        (1 << 24, 50)
    } else {
        (100, 3)
    };
    let home = match device.stream() {
        Some(stream) => Device::on_stream(stream.fork().unwrap()),
        None => device.clone(),
    };
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                let mut values = home.zeros(length).unwrap();
                for _ in 0..rounds {
                    unsafe { kernels.increment(Launch::covering(length, 256), &mut values) }
                        .unwrap();
                }
                assert!(values.download().unwrap() == vec![rounds; length]);
            });
        }
    });

    // cudarc makes a third stream wait for a kernel that writes one of its slices.
    if let Some(stream) = device.stream() {
        let (reader, mut values) = (stream.fork().unwrap(), stream.alloc_zeros(length).unwrap());
        for _ in 0..rounds {
            unsafe { kernels.increment(Launch::covering(length, 256), &mut values)? };
        }
        assert!(reader.clone_dtoh(&values).unwrap() == vec![rounds; length]);
    }
    Ok(())
}

#[test]
fn a_tensor_map_takes_its_lists_with_the_innermost_dimension_last() -> Result<()> {
    let (device, kernels) = start();
    let (matrix, mut out) = (device.upload(&count(2000))?, device.filled([9; 256], 1)?);
    let padded = || TensorMap::builder(&matrix, [20, 90], [8, 32]).strides(&[400]);
    let map = padded().swizzle(Swizzle::Bytes128).build()?;
    unsafe { kernels.load_box(Launch::grid(1), &map, 64, 3, &mut out)? };
    let element = |place: u32| {
        let row = place / 32;
        let column = 64 + ((place % 32) ^ (4 * row));
        if column < 90 {
            (3 + row) * 100 + column
        } else {
            0
        }
    };
    assert_is(Ok(out.download()?.concat()), (0..256).map(element));

    let broken = padded()
        .swizzle(Swizzle::Bytes64)
        .strides(&[404])
        .fill(TensorFill::Nan);
    assert_fails(
        broken.build(),
        &["stride of 416", "at most 16 elements", "the fill is NaN"],
    );
    assert_fails(
        padded().strides(&[416]).build(),
        &["spans 8264 bytes", "has 8000"],
    );
    assert_fails(
        TensorMap::builder(&matrix.slice(1..)?, [64], [32]).build(),
        &["no multiple of 16"],
    );
    Ok(())
}

#[test]
fn on_the_runner_a_hazard_or_a_fault_is_an_error_with_its_line_and_its_buffer() -> Result<()> {
    let (device, kernels) = start_on(Device::runner());
    let (values, launch) = (device.upload(&count(64))?, Launch::new(1, 64).shared(256));
    let mut lines = include_str!("kernels.rs").lines();
    let line = lines.position(|it| it.contains("// the write")).unwrap() + 1;
    let reverse = |launch: Launch, waits| unsafe { kernels.reverse(launch, &values, waits) };
    assert_fails(
        reverse(launch.clone(), false),
        &["`reverse`", "[race]", &format!("lib.rs:{line}"), "bar.sync"],
    );
    reverse(launch.clone().allow("race").allow("uninitialized"), false)?;
    assert_fails(reverse(launch.allow("rase"), true), &["rase", "race"]);
    assert_fails(
        reverse(Launch::new(2, 64).shared(256), true),
        &["[out-of-bounds]", "`values`"],
    );
    values.write(&count(64))?;
    reverse(Launch::new(1, 64).shared(256).seed(5), true)?;
    assert_is(values.download(), (0..64).rev());
    Ok(())
}

#[test]
fn the_runner_frees_a_dropped_buffer_and_names_the_setting_of_a_limit() -> Result<()> {
    let (device, kernels) = start_on(Device::runner_with(Limits {
        steps: 100,
        memory_bytes: 1 << 20,
    }));
    let first = device.zeros::<u8>(600_000)?;
    assert_fails(device.zeros::<u8>(600_000), &["`memory_bytes`"]);
    drop(first);
    let mut values = device.zeros(150_000)?;
    assert_fails(
        unsafe { kernels.increment(Launch::new(50, 32), &mut values) },
        &["`steps`"],
    );

    let dropped = device.zeros::<u32>(1)?.address();
    values = device.zeros(1)?;
    assert_fails(
        unsafe { kernels.clear_at(Launch::new(1, 1), dropped) },
        &["[out-of-bounds]", "the host has freed"],
    );
    assert_is(values.download(), [0]);

    // The addresses of freed buffers are used again in the end.
    for _ in 0..25_000 {
        values = device.zeros(1)?;
    }
    assert_is(values.download(), [0]);
    Ok(())
}
