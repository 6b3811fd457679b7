//! One launch of one case: a reference fills it, runs it, and looks at what came back.

use anyhow::{Context, Result, ensure};

use crate::device::Device;
use ptxgen_gpu_bundle::Case;
use ptxgen_gpu_kernels::control::{Addresses, Barrier, Control, GLOBAL, LOCAL_BYTES, TENSOR_MAP};

pub struct Trial<'a> {
    pub case: &'a Case,
    /// All the cases of the bundle.
    pub others: &'a [Case],
    pub device: &'a mut dyn Device,
    pub random: fastrand::Rng,
    pub at: Addresses,
    pub memory: Memory,
    pub barriers: [Barrier; 2],
    pub tensor_map: [u8; 128],
    /// The operand that gets the state of the barrier's last arrival.
    pub state_operand: Option<&'static str>,
    /// Whether the first input is an offset from the generic address of the kernel's parameter.
    pub in_parameter: bool,
    /// Whether to keep away from a known difference between the GPU and the manual.
    pub is_tame: bool,
    /// How many threads run the case. They fill the first block, of 32 or 128, before the second.
    pub threads: usize,
    rows: Vec<u64>,
    /// The inputs that a reference has not set yet.
    unset: Vec<&'a str>,
}

/// The memory that a case works on, which starts as random bytes.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Memory {
    pub global: Vec<u8>,
    pub shared: [Vec<u8>; 2],
    pub local: Vec<u8>,
}

impl<'a> Trial<'a> {
    pub fn new(case: &'a Case, others: &'a [Case], device: &'a mut dyn Device) -> Result<Self> {
        let seed = case
            .subject
            .spelling
            .bytes()
            .fold(7u64, |seed, byte| seed.wrapping_mul(131) ^ u64::from(byte));
        Ok(Self {
            case,
            others,
            at: device.addresses(case)?,
            device,
            random: fastrand::Rng::with_seed(seed),
            memory: Memory::default(),
            barriers: Default::default(),
            tensor_map: [0; 128],
            state_operand: None,
            in_parameter: false,
            is_tame: false,
            threads: 0,
            rows: Vec::new(),
            unset: Vec::new(),
        })
    }

    /// Starts afresh, with this many threads and this many bytes of global memory and of each
    /// block's shared memory.
    pub fn prepare(&mut self, threads: usize, bytes: usize) {
        let mut noise = |length: usize| {
            let mut bytes = vec![0; length.next_multiple_of(128)];
            self.random.fill(&mut bytes);
            bytes
        };
        self.memory = Memory {
            global: noise(bytes),
            shared: [noise(bytes), noise(bytes)],
            local: noise(threads * LOCAL_BYTES),
        };
        (self.threads, self.rows) = (threads, vec![0; threads * self.row_words()]);
        self.unset = self
            .case
            .inputs
            .iter()
            .map(|(name, _)| name.as_str())
            .collect();
        if self.takes("cache_policy") {
            self.unset.retain(|name| *name != "cache_policy");
            let (start, width) = (
                self.place("cache_policy").unwrap_or_default().0,
                self.row_words(),
            );
            for row in self.rows.chunks_mut(width) {
                row[start] = self.at.cache_policy;
            }
        }
    }

    pub fn takes(&self, operand: &str) -> bool {
        self.place(operand).is_some()
    }

    /// The number of words of an input.
    pub fn words(&self, operand: &str) -> usize {
        self.place(operand).map_or(0, |(_, words)| words)
    }

    pub fn constant(&self, operand: &str) -> Option<i64> {
        self.case
            .constants
            .iter()
            .find(|(name, _)| name == operand)?
            .1
            .parse()
            .ok()
    }

    /// Gives each thread its words of an operand. The form must take just so many.
    pub fn set(&mut self, operand: &str, mut words: impl FnMut(usize) -> Vec<u64>) -> Result<()> {
        let (start, count) = self
            .place(operand)
            .with_context(|| format!("the wrapper has no input `{operand}`"))?;
        let width = self.row_words();
        for (thread, row) in self.rows.chunks_mut(width).enumerate() {
            let words = words(thread);
            ensure!(
                words.len() == count,
                "the wrapper takes {count} words of `{operand}`, not {}",
                words.len()
            );
            row[start..][..count].copy_from_slice(&words);
        }
        self.unset.retain(|name| *name != operand);
        Ok(())
    }

    /// Gives all threads one value of an operand, if the form has that operand.
    pub fn offer(&mut self, operand: &str, value: u64) -> Result<()> {
        if self.takes(operand) {
            self.set(operand, |_| vec![value])
        } else {
            Ok(())
        }
    }

    /// Offers each operand in turn.
    pub fn offer_all<const N: usize>(&mut self, operands: [(&str, u64); N]) -> Result<()> {
        for (operand, value) in operands {
            self.offer(operand, value)?;
        }
        Ok(())
    }

    /// Launches, and sees that every thread came through.
    pub fn run(&mut self) -> Result<()> {
        self.launch()?;
        for thread in 0..self.threads {
            ensure!(
                self.is_done(thread),
                "thread {thread} did not come through the form"
            );
        }
        Ok(())
    }

    pub fn launch(&mut self) -> Result<()> {
        ensure!(
            self.unset.is_empty(),
            "the reference has no value for `{}`",
            self.unset.join("`, `")
        );
        let mut buffer = vec![0; GLOBAL];
        let Memory {
            global,
            shared: [first, second],
            local,
        } = &mut self.memory;
        let mut rows: Vec<u8> = self
            .rows
            .iter()
            .flat_map(|word| word.to_le_bytes())
            .collect();
        let shared_bytes = first.len();
        let mut parts = [global, first, second, local, &mut rows];
        let starts = parts.each_ref().map(|part| {
            buffer.extend_from_slice(part);
            buffer.len() - part.len()
        });
        let place = |operand| {
            self.case
                .inputs
                .iter()
                .position(|(name, _)| name == operand)
        };
        let control = Control {
            case: self.case.index,
            active: self.threads as u32,
            rows: starts[4] as u32,
            row_words: (self.rows.len() / self.threads) as u32,
            shared: starts[1] as u32,
            shared_bytes: shared_bytes as u32,
            local: starts[3] as u32,
            state_word: self
                .state_operand
                .and_then(place)
                .map_or(0, |place| place as u32 + 1),
            in_parameter: self.in_parameter.into(),
            barriers: self.barriers,
            addresses: self.at,
        };
        buffer[..size_of::<Control>()].copy_from_slice(bytemuck::bytes_of(&control));
        buffer[TENSOR_MAP..GLOBAL].copy_from_slice(&self.tensor_map);
        self.device.launch(
            self.case,
            if self.threads > 32 { 128 } else { 32 },
            shared_bytes,
            &mut buffer,
        )?;

        for (part, start) in parts.iter_mut().zip(starts) {
            let length = part.len();
            part.copy_from_slice(&buffer[start..][..length]);
        }
        self.rows = rows
            .as_chunks()
            .0
            .iter()
            .map(|&word| u64::from_le_bytes(word))
            .collect();
        Control {
            barriers: self.barriers,
            addresses: self.at,
            ..
        } = bytemuck::pod_read_unaligned(&buffer[..size_of::<Control>()]);
        Ok(())
    }

    /// The words of a thread's results, in the order of the statement.
    pub fn results(&self, thread: usize) -> &[u64] {
        let row = self.row(thread);
        &row[row.len() - 2 - self.case.result_words..row.len() - 2]
    }

    pub fn received(&self, thread: usize) -> u64 {
        self.row(thread)[self.row_words() - 2]
    }

    pub fn is_done(&self, thread: usize) -> bool {
        self.row(thread)[self.row_words() - 1] == 1
    }

    pub fn expect(&self, mut wanted: impl FnMut(usize) -> Vec<u64>) -> Result<()> {
        for thread in 0..self.threads {
            let (got, wanted) = (self.results(thread), wanted(thread));
            ensure!(
                got == wanted,
                "thread {thread} got {:x?}, not {:x?}",
                &got[..got.len().min(8)],
                &wanted[..wanted.len().min(8)]
            );
        }
        Ok(())
    }

    /// No byte of any memory may differ.
    pub fn expect_memory(&self, wanted: &Memory) -> Result<()> {
        let got = &self.memory;
        same_bytes("global memory", &got.global, &wanted.global)?;
        same_bytes("shared memory", &got.shared[0], &wanted.shared[0])?;
        same_bytes(
            "the other block's shared memory",
            &got.shared[1],
            &wanted.shared[1],
        )?;
        same_bytes("local memory", &got.local, &wanted.local)
    }

    fn row(&self, thread: usize) -> &[u64] {
        &self.rows[thread * self.row_words()..][..self.row_words()]
    }

    fn row_words(&self) -> usize {
        self.case
            .inputs
            .iter()
            .map(|(_, words)| words)
            .sum::<usize>()
            + self.case.result_words
            + 2
    }

    fn place(&self, operand: &str) -> Option<(usize, usize)> {
        let index = self
            .case
            .inputs
            .iter()
            .position(|(name, _)| name == operand)?;
        Some((
            self.case.inputs[..index]
                .iter()
                .map(|(_, words)| words)
                .sum(),
            self.case.inputs[index].1,
        ))
    }
}

pub fn same_bytes(name: &str, got: &[u8], wanted: &[u8]) -> Result<()> {
    let Some(at) = got
        .iter()
        .zip(wanted)
        .position(|(got, wanted)| got != wanted)
    else {
        return Ok(());
    };
    let around = at / 8 * 8..(at / 8 * 8 + 16).min(got.len());
    anyhow::bail!(
        "{name} has {:02x?} at byte {}, not {:02x?}",
        &got[around.clone()],
        around.start,
        &wanted[around.clone()]
    )
}
