use itertools::Itertools;
use ptxgen::inputs::Input;
use ptxgen::run::{Argument, RunRequest, RunResult};
use ptxgen::{Answer, Error, Ptxgen};

use crate::ptxgen;
use crate::support::exhaustive;

/// Runs a kernel that copies the bytes of its parameter `value` into a buffer, after the statements `uses`.
fn echo(
    ptxgen: &Ptxgen,
    declaration: &str,
    size: usize,
    uses: &str,
    words: &[impl AsRef<str>],
) -> Result<Answer<RunResult>, Error> {
    // An address in a register keeps the copy from counting as a use.
    let module = format!(
        ".version 8.7\n.target sm_90\n.address_size 64
        .entry k(.param .u64 out, .param {declaration}) {{
            .reg .b16 %h<2>; .reg .b32 %r<2>, %t; .reg .b64 %d<2>, %out, %in, %index;
            ld.param.u64 %out, [out];
            {uses}
            mov.u32 %t, %tid.x; cvt.u64.u32 %index, %t; add.u64 %out, %out, %index;
            mov.u64 %in, out; add.u64 %in, %in, %index;
            ld.param.u8 %h0, [%in+8]; st.global.u8 [%out], %h0;
        }}"
    );
    let mut arguments = Argument::parse_all(&[format!("zeros:u8:{size}")]).unwrap();
    arguments.extend(Argument::parse_all(words).unwrap());
    let module = Input::in_memory("k.ptx", module);
    ptxgen.run(&RunRequest {
        arguments,
        ..RunRequest::new(module, [1; 3], [size as u32, 1, 1])
    })
}

#[test]
fn a_number_takes_the_type_that_its_parameter_is_declared_or_used_as() {
    const FLOAT: &str = "ld.param.b32 %r0, [value]; mov.b32 %r1, %r0; add.f32 %r1, %r1, %r1;";
    const INTEGER: &str = "ld.param.b32 %r0, [value]; cvt.rn.f32.s32 %r1, %r0;";
    const STORED: &str = ".local .align 8 .b32 slot[2]; ld.param.b32 %r0, [value]; st.local.v2.b32 [slot], {%r0, %r0};";
    const HALF: &str = "ld.param.b16 %h0, [value]; cvt.f32.f16 %r0, %h0;";
    const BRAIN: &str = "ld.param.b16 %h0, [value]; cvt.f32.bf16 %r0, %h0;";
    const PAIR: &str = "ld.param.b32 %r0, [value]; add.f16x2 %r0, %r0, %r0;";
    const DOUBLE: &str = "ld.param.f64 %d0, [value];";
    let single = |value: f32| Ok(u64::from(value.to_bits()));
    let ptxgen = ptxgen();
    for (declaration, size, uses, word, expected, is_noted) in [
        (".u32 value", 4, "", "-1", Ok(0xffff_ffff), false),
        (".u32 value", 4, "", "4294967296", Err("0 to"), false),
        (".u32 value", 4, "", "-2147483649", Err("range"), false),
        (".u32 value", 4, FLOAT, "2", Ok(2), false),
        (".u32 value", 4, FLOAT, "2.5", single(2.5), false),
        (".s32 value", 4, "", "2147483648", Err("range"), false),
        (".u64 value", 8, "", "18446744073709551615", Ok(!0), false),
        (".u8 value", 1, "", "true", Ok(1), false),
        (".f32 value", 4, "", "-0", single(-0.0), false),
        (".f32 value", 4, "", "1e39", Err("largest"), false),
        (".f32 value", 4, "", "0x7fc00001", Ok(0x7fc0_0001), false),
        (".b32 value", 4, FLOAT, "2", single(2.0), false),
        (".b32 value", 4, FLOAT, "u32:2", Ok(2), false),
        (".b32 value", 4, INTEGER, "-2", Ok(0xffff_fffe), false),
        (".b32 value", 4, INTEGER, "1e3", Ok(1000), false),
        (".b32 value", 4, INTEGER, "2.5", single(2.5), true),
        (".b32 value", 4, STORED, "2", Ok(2), true),
        (".b32 value", 4, STORED, "0", Ok(0), false),
        (".b32 value", 4, STORED, "2.0", single(2.0), false),
        (".b32 value", 4, STORED, "f32:2", single(2.0), false),
        (".b32 value", 4, PAIR, "2", Err("f16:2,2"), false),
        (".b32 value", 4, PAIR, "f16:1,2", Ok(0x4000_3c00), false),
        (".b64 value", 8, DOUBLE, "2", Ok(2f64.to_bits()), false),
        (".b16 value", 2, BRAIN, "1", Ok(0x3f80), false),
        (".b16 value", 2, "", "1.5", Err("bf16:1.5"), false),
        (".align 2 .b8 value[2]", 2, HALF, "1", Ok(0x3c00), false),
        (".align 2 .b8 value[4]", 4, "", "1", Err("struct"), false),
    ] {
        let case = format!("{word} for {declaration} after `{uses}`");
        match (echo(&ptxgen, declaration, size, uses, &[word]), expected) {
            (Ok(answer), Ok(bits)) => {
                assert!(answer.value.diagnostics.is_empty(), "{case}");
                let bytes = &answer.value.buffers[0].array.bytes;
                assert_eq!(bytes[..], bits.to_le_bytes()[..size], "{case}");
                assert_eq!(answer.notices.len(), usize::from(is_noted), "{case}");
            }
            (Err(error), Err(words)) => assert!(error.to_string().contains(words), "{error}"),
            (answer, _) => panic!("{case}: {answer:?}"),
        }
    }
}

#[test]
fn a_struct_is_laid_out_as_repr_c_is() {
    #[repr(C)]
    struct Inner(u8, f64, u16);
    #[repr(C)]
    struct Outer(u16, Inner, [u8; 3], f32, u8);
    let words = "[ u16:1 [ u8:2 f64:3 u16:4 ] hex:050607 f32:8 [ ] ]";
    let size = size_of::<Outer>();
    let (declaration, words) = (
        format!(".align 8 .b8 value[{size}]"),
        words.split(' ').collect_vec(),
    );
    let answer = echo(&ptxgen(), &declaration, size, "", &words).unwrap();
    let mut expected = vec![0; size];
    for (offset, bytes) in [
        (std::mem::offset_of!(Outer, 0), &[1][..]),
        (std::mem::offset_of!(Outer, 1.0), &[2]),
        (std::mem::offset_of!(Outer, 1.1), &3f64.to_le_bytes()),
        (std::mem::offset_of!(Outer, 1.2), &[4]),
        (std::mem::offset_of!(Outer, 2), &[5, 6, 7]),
        (std::mem::offset_of!(Outer, 3), &8f32.to_le_bytes()),
    ] {
        expected[offset..][..bytes.len()].copy_from_slice(bytes);
    }
    assert_eq!(answer.value.buffers[0].array.bytes, expected);
}

/// Replaces, adds or drops a few characters.
fn damage(text: &str, random: &mut fastrand::Rng) -> String {
    const PIECES: &str = "0|1|9|-|99999999999999999999|18446744073709551615|4294967295|x|,|:|=|+|@|.|[|]|(|)|'|\\| |é|\u{1b}|V|>";
    let (mut text, pieces) = (text.to_owned(), PIECES.split('|').collect_vec());
    for _ in 0..random.usize(..3) {
        let start = text.floor_char_boundary(random.usize(..=text.len()));
        let end = text.ceil_char_boundary(start + random.usize(..3));
        text.replace_range(start..end, pieces[random.usize(..pieces.len())]);
    }
    text
}

#[test]
fn any_words_and_any_header_give_a_launch_or_an_error_in_plain_text() {
    const HEADERS: [&str; 3] = [
        "{'descr': '>f4', 'fortran_order': False, 'shape': (2, 4), }",
        "{'descr': '<U2', 'fortran_order': True, 'shape': (3,), }",
        "{'descr': [('a', '|u1'), ('b', [('c', '<c8')], (2,))], 'fortran_order': False, 'shape': (), }",
    ];
    const ARGUMENTS: [&str; 12] = [
        "-12.5e1",
        "f16:1,2,3,0x4",
        "hex:0011223344556677",
        "FILE",
        "x=FILE+16",
        "buffer:bytes:FILE",
        "y=zeros:bf16:4x8+2",
        "zeros:<c8:3",
        "buffer: [ u8:1 align:16 [ @argument1+4 s64:-1 ] ]",
        "tensormap:FILE,box=1x4,fill=nan,element-strides=1x1",
        "tensormap:zeros:f16:8x64,box=8x32,swizzle=64,type=bf16,shape=4x64,strides=256",
        "tensormap:zeros:f32:2x4x8,lower=-1,upper=-1,channels=8,pixels=4,interleave=none",
    ];
    let (folder, ptxgen) = (tempfile::tempdir().unwrap(), ptxgen());
    let file = folder.path().join("a.npy");
    let mut random = fastrand::Rng::with_seed(34);
    let (rounds, mut launches) = (if exhaustive() { 5000 } else { 150 }, 0);
    for _ in 0..rounds {
        let header = damage(random.choice(HEADERS).unwrap(), &mut random);
        let length = (header.len() as u16).to_le_bytes();
        let parts = [b"\x93NUMPY\x01\0", &length[..], header.as_bytes(), &[1; 64]];
        std::fs::write(&file, parts.concat()).unwrap();
        // Most damaged words cannot be parsed, which is quick to find.
        let words = loop {
            let line = damage(random.choice(ARGUMENTS).unwrap(), &mut random);
            let word = |word: &str| word.replace("FILE", file.to_str().unwrap());
            let words = line.split(' ').map(word).collect_vec();
            match Argument::parse_all(&words) {
                Ok(_) => break words,
                Err(error) => assert!(!format!("{error:#}").contains('\u{1b}'), "{line}"),
            }
        };
        match echo(&ptxgen, ".b64 value", 8, "", &words) {
            Ok(answer) => {
                assert!(!answer.value.has_errors(), "{words:?}");
                for buffer in &answer.value.buffers {
                    assert!(buffer.values().len() <= buffer.count(), "{header}");
                    assert!(buffer.array.to_npy().len() > buffer.array.bytes.len());
                }
                launches += 1;
            }
            Err(error) => assert!(!error.to_string().contains('\u{1b}'), "{words:?} {header}"),
        }
    }
    assert!((rounds / 5..rounds).contains(&launches), "{launches}");
}
