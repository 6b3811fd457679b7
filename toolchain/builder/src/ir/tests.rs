use super::*;

fn read(text: &str) -> Ir {
    Ir::read(text, &Metadata::read(text))
}

fn operations_of(instructions: &str) -> Operations {
    let mut ir = read(&format!("define void @f() {{\n{instructions}\n}}"));
    ir.functions.remove("f").unwrap()
}

const MODULE: &str = r#"
@TABLE = constant [4 x i8] c" section ", section ".const", align 4
@TEXT = constant [9 x i8] c" section ", align 1
@llvm.used = appending global [1 x ptr] [ptr @TABLE], section "llvm.metadata"

define internal void @"helper.1"(ptr %acquire) #0 {
  %0 = atomicrmw add ptr %acquire, i32 1 monotonic, align 4
  %1 = atomicrmw volatile umax ptr getelementptr (i8, ptr @X, i64 8), i8 1 release, align 1, !dbg !4
  %2 = cmpxchg weak ptr %acquire, i64 0, i64 1 monotonic acquire, align 8
  %3 = frem float %a, %b, !dbg !5
  %6 = tail call float @llvm.exp.f32(float %3)
}
!5 = !DILocation(line: 7, column: 9, scope: !1, inlinedAt: !6)
!6 = distinct !DILocation(line: 30, scope: !1)
"#;

#[test]
fn orderings_sections_intrinsics_and_positions_are_read() {
    let ir = read(MODULE);
    assert_eq!(ir.sections, [("TABLE".to_owned(), ".const".to_owned())]);
    let operations = &ir.functions["helper_$_1"];
    let atomic = |operation: &str, is_64_bit, constant, ordering| Atomic {
        operation: operation.into(),
        is_64_bit,
        constant,
        ordering: Ordering::named([ordering]),
    };
    assert_eq!(
        operations.atomics,
        [
            atomic("add", false, Some(1), "monotonic"),
            atomic("umax", false, None, "release"),
            atomic("cmpxchg", true, Some(1), "acquire")
        ]
    );
    let positions = [(7, 9), (30, 0)].map(|(line, column)| Position { line, column });
    assert_eq!(operations.remainders[0].positions, positions);
    assert_eq!(Vec::from_iter(&operations.intrinsics), ["exp.f32"]);
}

#[test]
fn a_divisor_is_read_as_either_llvm_writes_it() {
    for (operands, inexact) in [
        ("float %a, 2.000000e+00", 0),
        ("float %a, 5.000000e-01", 1),
        ("float %a, 0x41F0000000000000", 0),
        ("float %a, f0x4F800000", 0),
        ("float %a, f0x4F800001", 1),
        ("double %a, f0x41F0000000000000", 0),
        ("float %a, +inf", 1),
        ("<4 x float> %v, %w", 4),
        ("<2 x float> %v, splat (float 4.000000e+00)", 0),
        (
            "<2 x float> %v, <float 3.000000e+00, float 4.000000e+00>",
            1,
        ),
    ] {
        let operations = operations_of(&format!("%r = frem {operands}\nret float %r"));
        assert_eq!(operations.remainders.len(), inexact, "{operands}");
    }
}

#[test]
fn a_remainder_that_is_never_used_needs_no_correction() {
    let start = "%r = frem float %x, %y\n%s = fadd float %r, %r";
    for (end, count) in [("ret float %x", 0), ("ret float %s", 1)] {
        let operations = operations_of(&format!("{start}\n{end}"));
        assert_eq!(operations.remainders.len(), count, "{end}");
    }
}

#[test]
fn a_remainder_is_guarded_only_if_an_infinite_divisor_discards_it_in_every_use() {
    let start = "%r = frem float %x, %y
        %m = tail call float @llvm.fabs.f32(float %y) #3, !dbg !1
        %infinite = fcmp oeq float %m, +inf
        %finite = fcmp one float %m, 0x7FF0000000000000
        %positive = fcmp oeq float %y, +inf
        %either = select i1 %other, i1 true, i1 %infinite
        %both = and i1 %other, %infinite\n";
    for (uses, is_guarded) in [
        ("%s = select i1 %infinite, float %x, float %r", true),
        ("%s = select i1 %finite, float %r, float %x", true),
        ("%s = select i1 %either, float %x, float %r", true),
        ("%s = select i1 %infinite, float %r, float %x", false),
        ("%s = select i1 %positive, float %x, float %r", false),
        ("%s = select i1 %both, float %x, float %r", false),
        (
            "%s = select i1 %infinite, float %x, float %r\nstore float %r, ptr %p",
            false,
        ),
    ] {
        let operations = operations_of(&format!("{start}{uses}"));
        assert_eq!(
            operations.remainders[0].operation,
            Remainder { is_guarded },
            "{uses}"
        );
    }
}

#[test]
fn a_bound_survives_exactly_if_min_or_max_gives_the_zero_that_rust_does() {
    for (predicate, zero) in itertools::iproduct!(["olt", "ogt", "ult", "ugt"], [0.0f32, -0.0]) {
        let is_ordered = predicate.starts_with('o');
        let arms = match is_ordered {
            true => format!("float %x, float {zero:e}"),
            false => format!("float {zero:e}, float %x"),
        };
        let text = format!("%c = fcmp {predicate} float %x, 0.0\n%s = select i1 %c, {arms}");
        let bound = operations_of(&text).zero_bounds[0].operation;
        let agrees = |x: f32| {
            let chosen = if is_ordered { zero } else { x };
            let by_the_gpu = match bound.bound {
                Bound::Min => std::cmp::min_by(x, zero, f32::total_cmp),
                Bound::Max => std::cmp::max_by(x, zero, f32::total_cmp),
            };
            chosen.to_bits() == by_the_gpu.to_bits()
        };
        assert_eq!(bound.survives(), agrees(0.0) && agrees(-0.0), "{text}");
    }
}
