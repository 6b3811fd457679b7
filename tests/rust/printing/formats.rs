// The host and the kernel both compile this file, each with its own `show!`.

#[derive(Debug, Clone, Copy)]
#[allow(dead_code, reason = "the fields are only printed")]
enum Shape {
    Empty,
    Point(f32, f64),
    Box { side: f32, depth: i8 },
}

#[derive(Debug)]
#[allow(dead_code, reason = "the fields are only printed")]
struct Wide(
    u8,
    Option<f32>,
    Shape,
    [Shape; 2],
    (bool, char),
    &'static str,
);

#[derive(Debug)]
#[allow(dead_code, reason = "the fields are only printed")]
struct Six {
    a: u8,
    b: i16,
    c: Shape,
    d: u64,
    e: f32,
    f: (),
}

pub fn show_all(mut bits: u64) {
    for x in [
        0.1,
        -0.0,
        1.0,
        2.5,
        0.125,
        1e21,
        5e-324,
        f64::NAN,
        f64::NEG_INFINITY,
    ] {
        let y = x as f32;
        show!(
            "{y} {y:?} {x:?} {x:e} {y:+08.2} {x:.0} {y:^9.1E}| 100% {{}} {}",
            "%s"
        );
    }
    for _ in 0..8 {
        bits = bits.wrapping_mul(6364136223846793005).wrapping_add(1);
        let (x, y) = (f64::from_bits(bits), f32::from_bits((bits >> 32) as u32));
        let (width, precision) = (bits as usize % 32, (bits >> 8) as usize % 9);
        show!(
            "{x:?} {y} {y:*<width$.precision$} {x:.precision$e} {bits:#x} {}",
            bits as i16
        );
    }
    let (x, y) = (bits as f32 / 1e18, bits as f64);
    let (point, cube) = (Shape::Point(x, y), Shape::Box { side: x, depth: -3 });
    let six = Six {
        a: 10,
        b: -2,
        c: cube,
        d: bits,
        e: x,
        f: (),
    };
    let wide = Wide(
        200,
        Some(x),
        point,
        [cube, Shape::Empty],
        (true, 'é'),
        "a\nb",
    );
    show!("{point:.2?} {cube:6x?} {six:?}");
    show!("{wide:?}");
    show!("{six:#?}");
    show!("{wide:#.1?}");
}
