//! The client of a `ptxgen runner` process.

use std::env;
use std::io::{self, BufReader};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Mutex, PoisonError};

use ptxgen_launch::Limits;
use ptxgen_launch::protocol::{self, LaunchRequest, Reply, Request};

use crate::error::{Error, Result, refused_launch};

pub(crate) struct Runner {
    process: Child,
    pipes: Mutex<(ChildStdin, BufReader<ChildStdout>)>,
}

impl Runner {
    pub fn start(limits: Limits) -> Result<Self> {
        let named = env::var_os("PTXGEN").filter(|it| !it.is_empty());
        let program = named.unwrap_or("ptxgen".into());
        let mut command = Command::new(&program);
        command.arg("runner");
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().map_err(|error| {
            Error::Runner(format!(
                "cannot start {} to run kernels on the CPU: {error}. Put ptxgen on PATH, or name it in PTXGEN",
                program.display()
            ))
        })?;
        let requests = process.stdin.take().expect("the input is piped");
        let replies = process.stdout.take().expect("the output is piped");
        let pipes = Mutex::new((requests, BufReader::new(replies)));
        let runner = Self { process, pipes };
        runner.ask(&Request::Start(limits), &[])?;
        Ok(runner)
    }

    pub fn allocate(&self, bytes: usize) -> Result<u64> {
        let bytes = bytes as u64;
        self.ask_for_number(&Request::Allocate { bytes })
    }

    pub fn free(&self, buffer: u64) -> Result<()> {
        self.ask(&Request::Free { buffer }, &[]).map(drop)
    }

    pub fn write(&self, buffer: u64, offset: usize, bytes: &[u8]) -> Result<()> {
        let offset = offset as u64;
        self.ask(&Request::Write { buffer, offset }, bytes)
            .map(drop)
    }

    pub fn read(&self, buffer: u64, offset: usize, into: &mut [u8]) -> Result<()> {
        let request = Request::Read {
            buffer,
            offset: offset as u64,
            bytes: into.len() as u64,
        };
        let (reply, bytes) = self.ask(&request, &[])?;
        if bytes.len() != into.len() {
            return Err(unexpected(&reply));
        }
        into.copy_from_slice(&bytes);
        Ok(())
    }

    /// Returns the module's number.
    pub fn load(&self, name: &str, text: &str) -> Result<u64> {
        let (name, text) = (name.to_owned(), text.to_owned());
        self.ask_for_number(&Request::Load { name, text })
    }

    /// Returns the variable's address and size.
    pub fn variable(&self, module: u64, name: &str) -> Result<(u64, usize)> {
        let name = name.to_owned();
        match self.ask(&Request::FindVariable { module, name }, &[])?.0 {
            Reply::Variable { address, bytes } => Ok((address, bytes as usize)),
            other => Err(unexpected(&other)),
        }
    }

    /// Prints what the kernel printed and the runner's notes, with the macros whose output `cargo test` captures.
    pub fn launch(&self, request: LaunchRequest) -> Result<()> {
        let kernel = request.kernel.clone();
        let outcome = match self.ask(&Request::Launch(request), &[]) {
            Ok((Reply::Launched(outcome), _)) => outcome,
            Ok((other, _)) => return Err(unexpected(&other)),
            Err(Error::Refused(reason)) => {
                return Err(refused_launch(&kernel, reason));
            }
            Err(error) => return Err(error),
        };
        print!("{}", outcome.output);
        if outcome.has_errors {
            return Err(Error::Kernel {
                kernel,
                diagnostics: outcome.diagnostics.trim_end().to_owned(),
            });
        }
        eprint!("{}", outcome.diagnostics);
        Ok(())
    }

    fn ask_for_number(&self, request: &Request) -> Result<u64> {
        match self.ask(request, &[])?.0 {
            Reply::Number(number) => Ok(number),
            other => Err(unexpected(&other)),
        }
    }

    fn ask(&self, request: &Request, bytes: &[u8]) -> Result<(Reply, Vec<u8>)> {
        match self.exchange(request, bytes) {
            Ok((Reply::Refused(reason), _)) => Err(Error::Refused(reason)),
            Ok(answer) => Ok(answer),
            Err(error) => Err(Error::Runner(format!(
                "`ptxgen runner` does not answer: {error}. If that ptxgen is older than this ptx-host, update it"
            ))),
        }
    }

    fn exchange(&self, request: &Request, bytes: &[u8]) -> io::Result<(Reply, Vec<u8>)> {
        let (requests, replies) = &mut *self.pipes.lock().unwrap_or_else(PoisonError::into_inner);
        protocol::send(requests, request, bytes)?;
        protocol::receive(replies)?.ok_or(io::ErrorKind::UnexpectedEof.into())
    }
}

fn unexpected(reply: &Reply) -> Error {
    Error::Runner(format!("`ptxgen runner` gave the wrong reply {reply:?}"))
}

impl Drop for Runner {
    fn drop(&mut self) {
        // The process may have ended already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
