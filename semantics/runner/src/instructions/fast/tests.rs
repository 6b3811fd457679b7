//! Compares every loop with the meaning in `ptxgen-forms`.

use itertools::{Itertools, iproduct};
use ptxgen_forms::number::Type;
use ptxgen_forms::{Operand, Operation};

use crate::{Launch, Machine};

const THREADS: usize = 4096;
const TYPES: &str = "pred b16 b32 b64 u8 u16 u32 u64 s8 s16 s32 s64 f16 bf16 f16x2 bf16x2 f32 f64";
const FORMS: &str = "add sub mul mul.lo mul.hi mul.wide mad.lo mad.wide neg abs and or xor not shl shr min max div rem \
    popc bfe shf.l.wrap shf.r.wrap mov selp add.rn sub.rn mul.rn div.rn fma.rn mad.rn sqrt.rn rcp.rn add.ftz sub.ftz \
    mul.ftz fma.rn.ftz setp.eq setp.ne setp.lt setp.le setp.gt setp.ge setp.lo setp.ls setp.hi setp.hs setp.equ \
    setp.neu setp.ltu setp.leu setp.gtu setp.geu setp.lt.ftz setp.eq.ftz setp.geu.ftz";

/// Values near the edges of a type, and others. Half the warps have no NaN and no tiny value, which a loop would leave
/// to the form.
fn value(random: &mut fastrand::Rng, of: Type, is_tame: bool) -> u64 {
    let bits = of.lane_bits;
    let power = 1u64 << random.u32(..bits);
    let word = match random.u8(..8) {
        0 => random.u64(..70),
        1 => random.u64(..70).wrapping_neg(),
        2 => power.wrapping_add(random.u64(..3)).wrapping_sub(1),
        3 => random.u64(..) & !(power - 1),
        4 => random.u64(..) | (power - 1),
        5 => 1 << (bits - 1),
        _ => random.u64(..),
    } & of.lane_mask();
    match of.format() {
        Some(format) if is_tame && random.bool() => {
            let scaled = (random.f64() - 0.5) * 2f64.powi(random.i32(-27..18));
            format.nearest(scaled) & !(power.min(1 << 13) - 1)
        }
        Some(format)
            if is_tame
                && (format.is_nan(word)
                    || bits > 16 && format.magnitude(word) <= format.smallest_normal()) =>
        {
            word & format.sign_bit()
        }
        None if is_tame && word == 0 => 1,
        _ => word,
    }
}

fn register(of: Type) -> String {
    match of.bits() {
        1 => "pred".to_owned(),
        bits => format!("b{}", bits.max(16)),
    }
}

/// A kernel that runs the statement on each thread's words. Its registers have ones above their widths.
fn kernel(spelling: &str, operation: &Operation) -> String {
    let mut text = ".version 8.0 .target sm_90 .entry k(.param .u64 data) {
        .reg .b64 at, word; .reg .b32 thread, block;
        ld.param.u64 at, [data]; mov.u32 thread, %tid.x; mov.u32 block, %ctaid.x;
        mad.lo.u32 thread, block, 256, thread; mad.wide.u32 at, thread, 32, at;"
        .to_owned();
    for (place, port) in operation.inputs().iter().enumerate() {
        let (name, offset) = (register(port.value_type), 8 * place);
        text += &match port.value_type.bits() {
            1 => format!(
                ".reg .pred in{place}; ld.b64 word, [at+{offset}]; setp.ne.b64 in{place}, word, 0;"
            ),
            ..=16 => format!(
                ".reg .b16 in{place}; ld.b16 in{place}, [at+{offset}]; sub.u16 in{place}, in{place}, 0x10000;"
            ),
            _ => format!(".reg .{name} in{place}; ld.{name} in{place}, [at+{offset}];"),
        };
    }
    let result = operation.results()[0].value_type;
    let inputs = (0..operation.inputs().len())
        .map(|place| format!("in{place}"))
        .join(", ");
    text += &format!(".reg .{} out; {spelling} out, {inputs};", register(result));
    text + &match result.bits() {
        1 => "selp.b64 word, 1, 0, out; st.b64 [at+24], word; }".to_owned(),
        bits => format!("st.b{bits} [at+24], out; }}"),
    }
}

fn operation(spelling: &str) -> Option<Operation> {
    let result = if spelling.starts_with("setp") {
        "p"
    } else {
        "d"
    };
    let operands = [result, "a", "b", "c"].map(Operand::named);
    (2..=4).find_map(|count| Operation::decode(spelling, &operands[..count]).ok())
}

#[test]
fn every_loop_gives_what_its_form_means() {
    let types = || TYPES.split(' ');
    let plain =
        iproduct!(FORMS.split_whitespace(), types()).map(|(form, of)| format!("{form}.{of}"));
    let conversions = iproduct!(["cvt", "cvt.rn"], types(), types())
        .map(|(cvt, to, from)| format!("{cvt}.{to}.{from}"));
    let (mut random, mut compared) = (fastrand::Rng::with_seed(1), 0);
    for spelling in plain.chain(conversions) {
        let is_of_ptx = !spelling.ends_with("pred")
            || ["and", "or.", "xor", "not", "mov"].contains(&&spelling[..3]);
        let Some(operation) =
            operation(&spelling).filter(|it| is_of_ptx && it.results()[0].value_type.bits() != 4)
        else {
            continue;
        };
        if spelling.contains(".pred.") {
            continue;
        }
        let mut words = vec![[0u64; 4]; THREADS];
        for (thread, words) in words.iter_mut().enumerate() {
            for (place, port) in operation.inputs().iter().enumerate() {
                let repeats = place == 1 && random.u8(..8) == 0;
                words[place] = value(&mut random, port.value_type, thread < THREADS / 2);
                if repeats && port.value_type == operation.inputs()[0].value_type {
                    words[1] = words[0];
                }
            }
        }
        let mut machine = Machine::default();
        let module = machine.load(&kernel(&spelling, &operation)).unwrap();
        let bytes = words
            .as_flattened()
            .iter()
            .flat_map(|word| word.to_le_bytes())
            .collect();
        let data = machine.allocate("data", bytes).unwrap();
        let launch = Launch::new(
            [THREADS as u32 / 256, 1, 1],
            [256, 1, 1],
            vec![data.to_le_bytes().into()],
        );
        assert_eq!(
            machine
                .launch(&module.kernel("k").unwrap(), &launch)
                .unwrap()
                .fault,
            None,
            "{spelling}"
        );

        let columns = (0..operation.input_words())
            .map(|place| words.iter().map(|it| it[place]).collect_vec())
            .collect_vec();
        let expected = operation
            .evaluate_all(&columns.iter().map(Vec::as_slice).collect_vec())
            .unwrap();
        for (thread, bytes) in machine.buffer(data).unwrap().chunks(32).enumerate() {
            let result = u64::from_le_bytes(bytes[24..].try_into().unwrap());
            assert_eq!(
                result, expected[0][thread],
                "{spelling} of {:x?}",
                words[thread]
            );
        }
        compared += 1;
    }
    assert!(compared > 500, "{compared}");
}
