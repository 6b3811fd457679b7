const KERNELS: &str = include_str!(concat!(env!("OUT_DIR"), "/kernels.ptx"));

fn main() {
    print!("{KERNELS}");
}
