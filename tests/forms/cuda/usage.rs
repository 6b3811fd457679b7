//! What a user of the headers writes, rightly and wrongly.

use std::fs;
use std::process::Command;

use rayon::prelude::*;
use tempfile::tempdir;

use super::{HEADERS, nvcc};
use crate::support::*;

const KERNEL: &str = include_str!("kernel.cu");

#[test]
fn a_kernel_builds_for_several_targets_under_cuda_arch() {
    let folder = tempdir().unwrap();
    let targets = ["75", "90", "90a", "100f", "120a"]
        .map(|it| format!("-gencode=arch=compute_{it},code=sm_{it}"));
    succeeds(
        nvcc(folder.path(), &HEADERS, KERNEL)
            .args(["-c", "-Werror=all-warnings"])
            .args(targets),
    );

    succeeds(nvcc(folder.path(), &HEADERS, KERNEL).args([
        "-cubin",
        "-arch=sm_90a",
        "-Xptxas=-Werror",
    ]));
    let sass = succeeds(Command::new(tool("nvdisasm")).arg(folder.path().join("k.cubin")));
    assert_has(
        &sass,
        &[
            "HMMA.16816.F32",
            "HGMMA.64x8x16.F32",
            "SHFL.BFLY",
            "ATOMS.MAX",
        ],
    );
}

#[test]
fn nvrtc_compiles_it_with_no_other_header() {
    let (folder, cuda) = (tempdir().unwrap(), cuda_home());
    fs::write(
        folder.path().join("runtime.cpp"),
        include_str!("runtime.cpp"),
    )
    .unwrap();
    fs::write(folder.path().join("k.cu"), KERNEL).unwrap();
    let mut build = Command::new("c++");
    build
        .current_dir(&folder)
        .args(["runtime.cpp", "-oruntime", "-I"])
        .arg(cuda.join("include"));
    succeeds(build.arg(cuda.join("lib/libnvrtc.so.13")));
    let mut run = Command::new(folder.path().join("runtime"));
    run.current_dir(&folder)
        .env("LD_LIBRARY_PATH", cuda.join("lib"));
    let ptx = succeeds(
        run.args(["-std=c++17", "-arch=compute_90a"])
            .arg(format!("-I{}", HEADERS.display())),
    );
    assert_has(&ptx, &["mma.sync.aligned.m16n8k16", "wgmma.wait_group"]);
}

#[test]
fn a_mistake_is_a_compile_error_that_says_what_is_wanted() {
    let cases: [(&str, &str, &str, &[&str]); 8] = [
        (
            "redux",
            "sm_75",
            "*p = ptx::redux_sync_min_s32(*p, ~0u);",
            &["`redux.sync.min.s32` needs sm_80", "is for sm_75"],
        ),
        (
            "wgmma",
            "sm_90",
            "ptx::wgmma_fence_sync_aligned();",
            &["`wgmma.fence.sync.aligned` needs sm_90a", "is for sm_90 "],
        ),
        (
            "wgmma",
            "sm_100a",
            "ptx::wgmma_fence_sync_aligned();",
            &["needs sm_90a"],
        ),
        (
            "tcgen05",
            "sm_120a",
            "ptx::tcgen05_fence_before_thread_sync();",
            &["`tcgen05.fence::before_thread_sync` needs"],
        ),
        (
            "setmaxnreg",
            "sm_90a",
            "ptx::setmaxnreg_dec_sync_aligned_u32<25>();",
            &["must be in 24"],
        ),
        (
            "ld",
            "sm_90",
            "*p = ptx::ld_shared_u32(ptx::to_global(p));",
            &["ptx::Global"],
        ),
        ("ld", "sm_90", "*p = ptx::ld_global_u32(p);", &["(int *)"]),
        (
            "add",
            "sm_90",
            "ptx::add_f16x2(1.0f, 2.0f);",
            &["(float, float)"],
        ),
    ];
    cases
        .par_iter()
        .for_each(|(opcode, target, statement, wanted)| {
            let folder = tempdir().unwrap();
            let source =
                format!("#include <ptx/{opcode}.cuh>\n__global__ void k(int* p) {{ {statement} }}");
            assert_has(
                &fails(
                    nvcc(folder.path(), &HEADERS, &source)
                        .args(["-ptx", &format!("-arch={target}")]),
                ),
                wanted,
            );
        });
}

#[test]
fn an_older_toolkit_is_named_where_it_lacks_the_form() {
    let folder = tempdir().unwrap();
    let source = "#undef __CUDACC_VER_MAJOR__\n#define __CUDACC_VER_MAJOR__ 11\n#include <ptx/elect.cuh>\n\
                  __global__ void k() { ptx::elect_sync(~0u); }";
    let complaint = fails(nvcc(folder.path(), &HEADERS, source).args(["-ptx", "-arch=sm_90"]));
    assert_has(
        &complaint,
        &[
            "`elect.sync` needs sm_90 and later from PTX 8.0",
            "with PTX 7.5",
        ],
    );
}

#[test]
fn a_filter_gives_one_header_that_includes_the_rest_and_show_prints_the_call() {
    let folder = tempdir().unwrap();
    succeeds(ptxgen(folder.path()).args(["emit", "cuda", "--opcode=add,redux", "--out=."]));
    let shown = succeeds(ptxgen(folder.path()).args(["show", "add.s32"]));
    let call = "int d = ptx::add_s32(a, b);";
    assert_has(&shown, &[call]);
    let source = format!(
        "#include <ptx/ptx.cuh>\n__global__ void k(int* p, int a, int b) {{ {call} p[ptx::sreg::tid_x()] = d; }}"
    );
    succeeds(nvcc(folder.path(), &folder.path().join("cuda/include"), &source).arg("-cubin"));
}
