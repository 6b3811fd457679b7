"""Loading modules, and what only a launch on the CPU does."""

import array
import ctypes
import pickle
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import ptxgen
import pytest
from ptxgen import Module

# LLVM may declare a float as bits. This kernel adds `a`, and only stores `b`.
UNTYPED = """.version 8.0
.target sm_80
.address_size 64
.entry k(.param .b64 out, .param .b32 a, .param .b32 b, .param .b32 c) {
  .reg .b64 %p; .reg .b32 %r<3>;
  ld.param.b64 %p, [out];
  ld.param.b32 %r0, [a]; ld.param.b32 %r1, [b]; ld.param.b32 %r2, [c];
  add.f32 %r0, %r0, %r0; add.s32 %r2, %r2, %r2;
  st.global.b32 [%p], %r0; st.global.b32 [%p+4], %r1; st.global.b32 [%p+8], %r2;
}
"""


def test_a_module_is_text_bytes_or_a_path(tmp_path: Path) -> None:
    path = tmp_path / "k.ptx"
    path.write_text(UNTYPED)
    one_line, from_nvrtc = UNTYPED.replace("\n", " "), UNTYPED.encode() + b"\0"
    for source in (path, str(path), UNTYPED, one_line, from_nvrtc, UNTYPED.replace("\n", "\r\n")):
        module = Module(source)
        assert list(module) == ["k"] and "k" in module and "j" not in module
    assert repr(module["k"]) == "<ptxgen.Kernel k(out: .b64 .ptr, a: .b32, b: .b32, c: .b32)>"


def test_a_module_that_cannot_be_loaded_says_why(nvcc: Module) -> None:
    with pytest.raises(ptxgen.ModuleError, match="k.ptx:8: .*add.f33") as raised:
        Module(UNTYPED.replace("add.f32", "add.f33"), name="k.ptx")
    assert [it.line for it in raised.value.diagnostics] == [8]
    for wrong in (b"", b"\x7fELF\2\1\1\0\0\0", "__global__ void k() {}\n", "\ufeff" + UNTYPED):
        with pytest.raises(ptxgen.ModuleError):
            Module(wrong)
    with pytest.raises(FileNotFoundError, match="missing.ptx"):
        Module("missing.ptx")
    with pytest.raises(KeyError, match="did you mean `scale`"):
        nvcc["scael"]
    with pytest.raises(KeyError, match="did you mean `counter`"):
        nvcc.get("countr")
    with pytest.raises(ValueError, match="it has 16 bytes, and the value has 32"):
        nvcc.set("weights", np.zeros(8, np.float32))
    with pytest.raises(TypeError, match="aligned to 4 bytes, and so does not hold f64"):
        nvcc.set("weights", np.zeros(2))
    with pytest.raises(TypeError, match="it holds u32, and the array has f32"):
        nvcc.set("counter", np.zeros(1, np.float32))


def test_the_kernel_shows_the_type_of_untyped_bits() -> None:
    kernel, out = Module(UNTYPED)["k"], np.zeros((1,), "f4,f4,i4")
    kernel.launch(1, 1, out, 3, 2.0, -4)
    assert out.tolist() == [(6, 2, -8)]
    with pytest.warns(ptxgen.Notice, match="argument 3 .* 2 is passed as an integer"):
        kernel.launch(1, 1, out, 3, 2, 0)
    kernel.launch(1, 1, out, 3, np.int32(0x3F800000), 0)
    assert out.tolist() == [(6, 1, 0)]
    with pytest.raises(TypeError, match="argument 4 .* needs an integer"):
        kernel.launch(1, 1, out, 3, 0, 1.0)
    with pytest.raises(TypeError, match="argument 1 .* needs an array"):
        kernel.launch(1, 1, 4096, 3, 0, 1)


def test_a_fault_raises_and_writes_nothing(nvcc: Module) -> None:
    x = np.ones(8, np.float32)
    with pytest.raises(ptxgen.KernelError, match="outside its 16 bytes") as raised:
        nvcc["scale"].launch(1, 8, 5, 2.0, np.ones(8, np.float32), x[:4])
    [fault] = pickle.loads(pickle.dumps(raised.value)).diagnostics
    assert (fault.code, fault.buffer, fault.thread) == ("out-of-bounds", "argument 4", [4, 0, 0])
    assert fault.source[0].file.endswith("kernels.cu") and (x == 1).all()


def test_a_hazard_raises_unless_it_is_allowed(nvcc: Module) -> None:
    x = np.zeros(64, np.int32)
    with pytest.raises(ptxgen.KernelError, match="bar.sync") as raised:
        nvcc["race"].launch(1, 64, x)
    assert "race" in [it.code for it in raised.value.diagnostics] and x[63 - 31] == 31
    nvcc["race"].launch(1, 64, x, allow=["race", "uninitialized"])
    nvcc["race"].launch(1, 64, x, hazards=False)


def test_a_seed_chooses_the_order(nvcc: Module) -> None:
    def order(seed: int) -> list[int]:
        blocks = np.zeros(17, np.int32)
        nvcc["first_come"].launch(16, 1, blocks, seed=seed)
        return list(blocks[1:])

    assert order(0) == list(range(16)) != order(7) == order(7)


def test_what_a_kernel_prints_is_passed_on(nvcc_path: Path, capsys: Any) -> None:
    Module(nvcc_path)["greet"].launch(1, 2, 7)
    assert capsys.readouterr().out == "hello 7\n" * 2


def test_a_read_only_array_may_only_be_read(nvcc: Module, rust: Module) -> None:
    frozen, out = np.broadcast_to(np.float32(3), (4,)), np.zeros(4, np.float32)
    nvcc["scale"].launch(1, 1, 1, 2.0, frozen, out)
    with pytest.raises(ValueError, match="wrote to `argument 4`, and that array is read-only"):
        nvcc["scale"].launch(1, 1, 1, 2.0, out, frozen)
    with pytest.raises(ValueError, match="`outputs: .* read-only"):
        rust["scale"].launch(1, 1, 2.0, out, frozen)
    assert (frozen[0], out[0]) == (3, 6)


def test_a_view_keeps_its_alignment_and_its_strides(nvcc: Module) -> None:
    x = np.arange(12, dtype=np.float32)
    nvcc["copy_vector"].launch(1, 1, x[4:], x[:4])
    with pytest.raises(ptxgen.KernelError, match="misaligned"):
        nvcc["copy_vector"].launch(1, 1, x[5:], x[:4])
    nvcc["strided"].launch(1, 32, x[::-5], -5, 3)
    assert x.tolist() == [4, 6, 6, 7, 4, 5, 7, 7, 8, 9, 10, 12]
    with pytest.raises(ptxgen.KernelError, match="(?s)offset -4 .*out-of-bounds.*past_views"):
        nvcc["strided"].launch(1, 32, x[1:], -1, 2)
    nvcc["strided"].launch(1, 32, x[1:], -1, 2, past_views=True)
    assert x[:3].tolist() == [5, 7, 6]
    with pytest.raises(ptxgen.KernelError, match=r"outside its 48 bytes .*\]$"):
        nvcc["strided"].launch(1, 32, x[1:], -1, 3, past_views=True)


@pytest.mark.parametrize("start", [0, 1, 63])
def test_many_blocks_can_write_a_view(nvcc: Module, start: int) -> None:
    x = np.arange(2000, dtype=np.float32)
    expected = np.concatenate([x[:start], 2 * x[start:-1], x[-1:]])
    nvcc["scale"].launch(100, 20, 1999 - start, 2.0, x[start:-1], x[start:-1])
    assert (x == expected).all()


@pytest.mark.parametrize("dtype", [ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, complex, bool])
def test_any_dtype_is_its_bytes(nvcc: Module, dtype: Any) -> None:
    source, copy = np.arange(4).astype(dtype), np.zeros(4, dtype)
    nvcc["copy_bytes"].launch(1, source.nbytes, source, copy)
    assert (copy == source).all()


def test_small_floats_have_their_rust_types(rust: Module) -> None:
    out = np.zeros(1, ml_dtypes.bfloat16)
    rust["fill"].launch(1, 1, out, 1.5, None)
    assert out[0] == 1.5
    rust["fill"].launch(1, 1, out, 1.5, np.array([128], np.int32))
    assert out[0] == 3
    with pytest.raises(TypeError, match="needs elements of bf16, and the array has f16"):
        rust["fill"].launch(1, 1, np.zeros(1, np.float16), 1.5, None)


@pytest.mark.parametrize("dtype", ["c8", "c16", "g", "M8[s]", "U1", "S4", [("a", "i4")], "f4,f4"])
def test_a_rust_slice_refuses_other_elements(rust: Module, dtype: Any) -> None:
    with pytest.raises(TypeError, match="argument 2 .*`f32`"):
        rust["scale"].launch(1, 1, 2.0, np.zeros(4, dtype), np.zeros(4, np.float32))
    rust["numbers"].launch(1, 1, np.zeros(1, [("all", "i8", 4)]), 0, 0, 0, False)


def test_a_variable_that_may_be_negative_needs_a_dtype(nvcc_path: Path) -> None:
    module = Module(nvcc_path)
    module.set("counter", -1)
    with pytest.warns(ptxgen.Notice, match="read as unsigned"):
        assert module.get("counter") == 2**32 - 1
    assert module.get("counter", np.int32).tolist() == [-1]


def line_as_ctypes(fields: list[tuple[str, Any]]) -> object:
    return type("Line", (ctypes.Structure,), {"_fields_": fields})(2, 1, 3)


def line_as_record(fields: list[tuple[str, Any]]) -> object:
    return np.array((2, 1, 3), fields)


@pytest.mark.parametrize("make", [line_as_ctypes, line_as_record])
def test_a_structs_layout_is_compared_with_the_rust_type(rust: Module, make: Any) -> None:
    out, vectors = np.zeros(1, np.float32), np.arange(8, dtype=np.float32)
    slope, offset = ("slope", ctypes.c_float), ("offset", ctypes.c_float)
    rust["line"].launch(1, 1, out, make([slope, offset, ("x", ctypes.c_int)]), vectors, ord("A"))
    assert out[0] == 7 + 10 + 65
    with pytest.raises(TypeError, match="`slope: f32` is at offset 0, .* it at offset 4"):
        rust["line"].launch(1, 1, out, make([offset, slope, ("at", ctypes.c_int)]), vectors, 0)
    with pytest.raises(TypeError, match="`at: u32` is at offset 8, .* has f32 there"):
        rust["line"].launch(1, 1, out, make([slope, offset, ("at", ctypes.c_float)]), vectors, 0)


def test_vectors_characters_and_constants_keep_their_rust_types(rust: Module) -> None:
    out, line = np.zeros(4, np.float32), (0, 0, 0)
    with pytest.raises(TypeError, match="needs elements of f32, and the array has s32"):
        rust["line"].launch(1, 1, out, line, np.zeros(4, np.int32), 0)
    with pytest.raises(ValueError, match="0xd800 is the code of no character"):
        rust["line"].launch(1, 1, out, line, out, 0xD800)
    with pytest.raises(ValueError, match="it has 16 bytes, and the argument has 8"):
        rust.set("WEIGHTS", out[:2])
    with pytest.raises(ptxgen.KernelError, match="`step.out`"):
        rust["step"].launch(1, 1, (True, np.zeros(0), 10, (0.5, 2), 1))


def test_a_hazard_that_gpus_tolerate_is_only_a_note(nvcc: Module) -> None:
    with pytest.warns(ptxgen.Note, match="race"):
        nvcc["agree"].launch(1, 64, np.zeros(1, np.int32))


def test_a_cooperative_launch_must_fit_the_gpu(nvcc: Module) -> None:
    with pytest.raises(ValueError, match="cooperative"):
        nvcc["agree"].launch(100_000, 1, np.zeros(1, np.int32), cooperative=True)


def test_the_standard_library_has_arrays_too(nvcc: Module) -> None:
    x, y = array.array("f", [1, 2]), bytearray(8)
    nvcc["scale"].launch(1, 2, 2, 3.0, x, y)
    assert array.array("f", y).tolist() == [3, 6]


def test_arrays_that_a_gpu_cannot_have_are_refused(nvcc: Module) -> None:
    nested: list[object] = []
    nested.append(nested)
    for wrong, words in ((np.zeros(1, ">f4"), "big-endian"), (np.zeros(1, object), "objects")):
        with pytest.raises(TypeError, match=words):
            nvcc["optional"].launch(1, 1, None, wrong)
    with pytest.raises(ValueError, match="nested"):
        nvcc["optional"].launch(1, 1, None, nested)
    with pytest.raises(ValueError, match="the arrays are on the CPU"):
        nvcc["optional"].launch(1, 1, None, np.zeros(1), device="cuda")


def test_a_gpu_that_is_not_there_is_an_error(nvcc_path: Path) -> None:
    module = Module(nvcc_path)
    with pytest.raises(ptxgen.CudaError, match="GPU"):
        module["count"].launch(1, 1, device="cuda:99")


def test_threads_may_write_interleaved_views(nvcc_path: Path) -> None:
    x = np.zeros((32, 4), np.float32)

    def add_to_column(column: int) -> None:
        kernel = Module(nvcc_path)["strided"]
        for _ in range(20):
            kernel.launch(1, 32, x[:, column], 4, 32)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(add_to_column, range(4)))
    assert (x == 20).all()


def test_the_limits_name_their_keywords(nvcc_path: Path) -> None:
    module = Module(nvcc_path, max_steps=1e3, max_memory=1 << 20)
    with pytest.raises(ptxgen.KernelError, match="`max_steps` raises the limit"):
        module["endless"].launch(1, 1, np.zeros(1, np.uint32))
    with pytest.raises(ValueError, match="`max_memory` raises the limit"):
        module["endless"].launch(1, 1, np.zeros(1 << 20, np.uint32))
    for _ in range(4):
        module["optional"].launch(1, 1, None, np.zeros(1 << 16))


def test_a_signal_ends_an_endless_launch(nvcc_path: Path) -> None:
    module, x = Module(nvcc_path, max_steps=2**62), np.zeros(1, np.uint32)
    kernel, earlier = module["endless"], signal.signal(signal.SIGALRM, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        kernel.launch(1, 1, x)
    signal.signal(signal.SIGALRM, earlier)
    module["count"].launch(1, 1)
    assert (x[0], module.get("counter")) == (0, 11)
