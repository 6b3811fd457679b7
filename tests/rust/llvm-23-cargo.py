#!/usr/bin/env python3
"""Runs $REAL_CARGO, and replaces rustc's module by what LLVM 23's back end makes of its IR.

That back end comes from the Triton package in $TRITON_FOLDER. The IR's float constants are
rewritten as LLVM 23 prints them.
"""

import importlib
import os
import re
import struct
import subprocess
import sys
from pathlib import Path


def emitted(kind: str) -> Path | None:
    prefix = f"--emit={kind}="
    paths = [Path(word.removeprefix(prefix)) for word in sys.argv if word.startswith(prefix)]
    return paths[0] if paths else None


def with_new_constants(line: str) -> str:
    def constant(found: re.Match[str]) -> str:
        (value,) = struct.unpack(">d", bytes.fromhex(found[1]))
        if value == float("inf"):
            return "+inf"
        return "f0x" + struct.pack(">d" if " double " in line else ">f", value).hex().upper()

    return (
        re.sub(r"\b0x([0-9A-F]{16})\b", constant, line)
        if re.search(r"= (frem|fcmp) ", line)
        else line
    )


def main() -> int:
    status = subprocess.run([os.environ["REAL_CARGO"], *sys.argv[1:]], check=False).returncode
    ptx, ir = emitted("asm"), emitted("llvm-ir")
    if status == 0 and ptx and ir and ir.exists():
        sys.path.insert(0, str(Path(os.environ["TRITON_FOLDER"], "triton", "_C")))
        llvm = importlib.import_module("libtriton").llvm
        llvm.init_targets()
        text = "\n".join(map(with_new_constants, ir.read_text().split("\n")))
        chip = os.environ["PTX_TARGET"]
        # This build of LLVM writes `ld.param::func` only for PTX 8.3.
        ptx.write_text(
            llvm.translate_to_asm(
                text, "nvptx64-nvidia-cuda", chip, "+ptx83", [], False, False, False
            )
        )
        ir.write_text(text)
    return status


if __name__ == "__main__":
    sys.exit(main())
