//! Launches each kernel on the runner, and compares what it received with what was sent.
#![deny(warnings)]

use std::marker::PhantomData;
use std::num::NonZeroU32;

use ptx_host::{Buffer, Device, Launch, Null, Result, TensorMap};
use shared::r#mod::Row;
use shared::*;

mod generated {
    include!("../kernels.rs");
}

#[track_caller]
fn assert_received(out: &Buffer<u64>, expected: &[i64]) {
    let received = out.download().unwrap().into_iter().map(|it| it as i64);
    assert_eq!(Vec::from_iter(received.take(expected.len())), expected);
}

fn main() -> Result<()> {
    let device = Device::runner()?;
    let module = generated::Kernels::load(&device)?;
    let one = || Launch::new(1, 1);
    let mut out = device.zeros::<u64>(32)?;
    let words = device.upload(&[70u32, 71, 72])?;

    let q = NonZeroU32::new(17).unwrap();
    unsafe {
        module.numbers(
            one(), &mut out, 1, -2, 3, -4, 5, -6, 7 << 40, -8, 9 << 64, -10 << 64, 11 << 40, -12, 13.0, 14.0,
            true, 'é', q, ptx::Bf16(18),
        )?
    };
    assert_received(&out, &[1, -2, 3, -4, 5, -6, 7 << 40, -8, 9, -10, 11 << 40, -12, 13, 14, 1, 233, 17, 18]);

    let row = Row([Renamed(0, 0), Renamed(8, 9)]);
    let shape = Shape::Box { width: 10, r#in: 11.0 };
    let span = Span { start: words.global(), next: std::ptr::null(), lifetime: PhantomData };
    unsafe {
        module.values(
            one(), &mut out, (), [20, 21, 22], (23, 24), Marker, Settings::new(7), row, Mode::Back, shape,
            Bits { integer: 12 }, Packed(0, 13), kernels::Own(0, 14), None, span,
        )?
    };
    assert_received(&out, &[22, 23, 24, 1, 2, 4, 6, 7, 9, -1, 10, 11, 12, 13, 14, 1, 71]);

    let (pairs, mut other) = (device.upload(&[[1u32, 2]])?, device.upload(&[3u32])?);
    let (counter, flags) = (device.upload(&[4u32])?, device.upload(&[false; 5])?);
    let (cell, halves) = (device.upload(&[Renamed(0, 6)])?, device.upload(&[ptx::F16(7)])?);
    unsafe {
        module.pointers(
            one(), &mut out, &words, &words, &pairs, &words, &mut Null, &words, &mut other, &words, &counter,
            &flags, &cell, &halves,
        )?
    };
    assert_received(&out, &[70, 70, 2, 70, 1, 3, 3, 70, 4, 5, 6, 7]);
    assert_eq!(counter.download()?, [5]);

    let tensor = device.zeros::<u32>(64)?;
    let map = TensorMap::builder(&tensor, [64], [16]).build()?;
    let more = Maps { input: map.to_parameter(), step: 9 };
    unsafe { module.maps(one(), &mut out, &map, more)? };
    assert_received(&out, &[9]);

    unsafe { module.scale_u32(Launch::grid(1), &mut out, 1, &words)? };
    assert_received(&out, &[1, 70, 16384]);

    module.set_weights_(&[30, 31])?;
    module.set_unused(&Renamed(0, 0))?;
    unsafe { module.load_(one().shared(40), &mut out, 1, 2)? };
    assert_received(&out, &[1, 2, 31, 10]);

    unsafe { module.r#type(Launch::grid(2))? };
    unsafe { module.by_hand(one(), &mut out, 10)? };
    assert_received(&out, &[55]);

    module.set_offset(&100)?;
    unsafe { module.of_dependency(one(), &mut out, Renamed(0, 1))? };
    assert_received(&out, &[101]);
    println!("all arrived");
    Ok(())
}
