//! `runner`: the process that `ptx-host` starts to run kernels on the CPU.

use std::collections::HashSet;
use std::io::{self, IsTerminal};
use std::mem;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use ptxgen::Ptxgen;
use ptxgen::run::{LimitNames, ModuleId, Session};
use ptxgen_binding::likeness::nearest;
use ptxgen_check::check::{Code, Severity};
use ptxgen_launch::Limits;
use ptxgen_launch::protocol::{self, LaunchRequest, Outcome, Reply, Request};
use ptxgen_runner::Launch;

use super::run::{write_diagnostics, write_kernels_text};

const LIMIT_NAMES: LimitNames = LimitNames {
    steps: "`steps` in `Device::runner_with`",
    memory: "`memory_bytes` in `Device::runner_with`",
};

/// What diagnostics call a buffer that no parameter of the launch points into.
const UNNAMED: &str = "an unnamed buffer";

struct Server<'a> {
    ptxgen: &'a Ptxgen,
    session: Session,
    /// The module, the line and the code of each diagnostic so far. A later launch repeats only errors.
    noted: HashSet<(u64, usize, Code)>,
}

pub fn run(ptxgen: &Ptxgen) -> Result<ExitCode> {
    ensure!(
        !io::stdin().is_terminal(),
        "this command serves a program that uses ptx-host; to run a kernel yourself, use `ptxgen run`"
    );
    let mut server = Server::new(ptxgen, Limits::default());
    let (mut input, mut output) = (io::stdin().lock(), io::stdout().lock());
    while let Some((request, bytes)) = protocol::receive(&mut input)
        .context("cannot read the request: if ptx-host is newer than this ptxgen, update ptxgen")?
    {
        match server.answer(request, &bytes) {
            Ok((reply, bytes)) => protocol::send(&mut output, &reply, bytes)?,
            Err(error) => protocol::send(&mut output, &Reply::Refused(format!("{error:#}")), &[])?,
        }
    }
    Ok(ExitCode::SUCCESS)
}

impl<'a> Server<'a> {
    fn new(ptxgen: &'a Ptxgen, limits: Limits) -> Self {
        Self {
            ptxgen,
            session: ptxgen.session(limits, LIMIT_NAMES),
            noted: HashSet::new(),
        }
    }

    fn answer(&mut self, request: Request, sent: &[u8]) -> Result<(Reply, &[u8])> {
        let reply = match request {
            Request::Start(limits) => {
                *self = Self::new(self.ptxgen, limits);
                Reply::Done
            }
            Request::Allocate { bytes } => {
                Reply::Number(self.session.allocate_zeros(UNNAMED, bytes)?)
            }
            Request::Free { buffer } => {
                self.session.machine.free(buffer);
                Reply::Done
            }
            Request::Write { buffer, offset } => {
                let part = self.part(buffer, offset, sent.len() as u64)?;
                part.copy_from_slice(sent);
                Reply::Done
            }
            Request::Read {
                buffer,
                offset,
                bytes,
            } => return Ok((Reply::Done, self.part(buffer, offset, bytes)?)),
            Request::Load { name, text } => {
                Reply::Number(self.session.load(&name, &text)?.0 as u64)
            }
            Request::FindVariable { module, name } => {
                let address = self.session.variable(ModuleId(module as usize), &name)?;
                let contents = self.session.machine.buffer(address).unwrap_or_default();
                let bytes = contents.len() as u64;
                Reply::Variable { address, bytes }
            }
            Request::Launch(request) => Reply::Launched(self.launch(request)?),
        };
        Ok((reply, &[]))
    }

    fn part(&mut self, buffer: u64, offset: u64, bytes: u64) -> Result<&mut [u8]> {
        let whole = self.session.machine.buffer_mut(buffer);
        let part = whole.and_then(|it| it.get_mut(offset as usize..)?.get_mut(..bytes as usize));
        part.with_context(|| format!("no buffer at {buffer:#x} has {bytes} bytes from {offset} on"))
    }

    fn launch(&mut self, request: LaunchRequest) -> Result<Outcome> {
        let allow: Vec<Code> = request
            .allow
            .iter()
            .map(|it| code_named(it))
            .try_collect()?;
        for (address, name) in &request.buffer_names {
            self.session.machine.rename(*address, name);
        }
        let (module, geometry) = (ModuleId(request.module as usize), request.geometry);
        let launch = Launch {
            cluster: geometry.cluster,
            shared_bytes: geometry.shared_bytes,
            is_cooperative: request.is_cooperative,
            seed: request.seed,
            ..Launch::new(geometry.grid, geometry.block, request.arguments)
        };
        let launched = (self.session).launch(module, &request.kernel, &launch, &allow, &[]);
        for (address, _) in &request.buffer_names {
            self.session.machine.rename(*address, UNNAMED);
        }
        let mut outcome = launched?;
        for diagnostic in mem::take(&mut outcome.diagnostics) {
            let common = &diagnostic.common;
            let is_new = self
                .noted
                .insert((request.module, common.position.line, common.code));
            if is_new || common.severity == Severity::Error {
                outcome.diagnostics.push(diagnostic);
            }
        }

        let (mut output, mut diagnostics) = (Vec::new(), anstream::StripStream::new(Vec::new()));
        write_kernels_text(&mut output, &outcome.output)?;
        let file = self.session.name(module).unwrap_or_default();
        write_diagnostics(&mut diagnostics, &outcome.diagnostics, file, "and")?;
        Ok(Outcome {
            output: String::from_utf8(output)?,
            diagnostics: String::from_utf8(diagnostics.into_inner())?,
            has_errors: outcome.has_errors(),
        })
    }
}

fn code_named(name: &str) -> Result<Code> {
    name.parse().ok().with_context(|| {
        let near = nearest(name, Code::ALL.iter().map(|it| it.name())).join("` or `");
        format!("there is no code `{name}` to allow; did you mean `{near}`?")
    })
}
