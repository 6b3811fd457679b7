//! The runner of the GPU suite, which `ptxgen gpu bundle` puts in each bundle.

fn main() -> std::process::ExitCode {
    ptxgen_gpu::main()
}
