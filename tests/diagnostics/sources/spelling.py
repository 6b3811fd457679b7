import triton.language as tl


def exp2(x):
    return tl.inline_asm_elementwise("ex2.aprox.f32 $0, $1;", "=f,f", [x], tl.float32, True, 1)
