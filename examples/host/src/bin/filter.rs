use cudarc::driver::PushKernelArg;
use ptxgen_examples::{launch, load_module};

const LENGTH: usize = 100_003;
const TAPS: usize = 23;

fn main() -> anyhow::Result<()> {
    let (stream, module) = load_module()?;
    let random = |count| (0..count).map(|_| fastrand::f32()).collect::<Vec<f32>>();
    let (weights, inputs) = (random(TAPS), random(LENGTH + TAPS - 1));
    let bytes: Vec<u8> = weights.iter().flat_map(|it| it.to_le_bytes()).collect();
    stream.memcpy_htod(&bytes, &mut module.get_global("WEIGHTS", &stream)?)?;

    let (inputs_there, mut outputs) = (
        stream.clone_htod(&inputs)?,
        stream.alloc_zeros::<f32>(LENGTH)?,
    );
    let kernel = module.load_function("filter")?;
    let mut call = stream.launch_builder(&kernel);
    call.arg(&inputs_there)
        .arg(&mut outputs)
        .arg(&LENGTH)
        .arg(&TAPS);
    // SAFETY: the arguments are the kernel's.
    unsafe { call.launch(launch(LENGTH.div_ceil(256) as u32, 256))? };

    let weighted = |window: &[f32]| {
        let pairs = window.iter().zip(&weights);
        pairs.fold(0.0, |sum, (input, &weight)| input.mul_add(weight, sum))
    };
    let is_right = stream
        .clone_dtoh(&outputs)?
        .into_iter()
        .eq(inputs.windows(TAPS).map(weighted));
    anyhow::ensure!(is_right, "the outputs are wrong");
    println!("filter: all {LENGTH} outputs are right");
    Ok(())
}
