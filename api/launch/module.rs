//! A module with its own runner, whose variables last from each launch to the next.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use ptxgen_check::check::{Code, Severity};
use ptxgen_forms::number::{Element, Type};
use ptxgen_interface::Interface;
use ptxgen_launch::tensor::fields::MAP_BYTES;
use ptxgen_launch::{Geometry, Limits};
use ptxgen_runner::Launch;

use super::argument::Argument;
use super::encode::{Addresses, Encoder};
use super::mirror::{HostMemory, Mirror};
use super::pointer::holds;
use super::signature::Signature;
use super::slot::{Slot, SlotKind};
use super::view::View;
use crate::inputs::Input;
use crate::mistake::Mistake;
use crate::notices::Notice;
use crate::run::{LimitNames, ModuleId, Outcome, Session, names};
use crate::words::{counted, quoted};
use crate::{Answer, Error, Ptxgen};

pub struct Module {
    session: Session,
    id: ModuleId,
    record: Interface,
    /// There is one for each of the record's types.
    slots: Vec<Arc<Slot>>,
}

/// How the runner runs a launch.
#[derive(Debug, Clone)]
pub struct RunSettings {
    pub seed: u64,
    pub is_cooperative: bool,
    pub finds_hazards: bool,
    /// Whether the kernel may use the rest of an array of which it is given a view.
    pub past_views: bool,
    pub allow: Vec<Code>,
    pub deny: Vec<Code>,
    /// Another thread may set this, to end the launch with a fault.
    pub stop: Arc<AtomicBool>,
}

/// A `.global` or `.const` variable.
#[derive(Debug, Clone)]
pub struct Variable {
    /// The variable's name in the module.
    pub name: String,
    pub bytes: usize,
    align: u64,
    /// Whether the module records the variable's Rust type.
    is_recorded: bool,
    address: u64,
    slot: Arc<Slot>,
}

impl Ptxgen {
    /// Checks a module, and loads it if it has no error.
    pub fn module(
        &self,
        input: &Input,
        limits: Limits,
        limit_names: LimitNames,
    ) -> Result<Module, Error> {
        let mut session = self.session(limits, limit_names);
        let id = session.load_input(input)?;
        let record = Interface::read(session.text(id)?).map_err(anyhow::Error::new)?;
        let record = record.unwrap_or_default();
        Ok(Module {
            slots: Slot::of_record(&record),
            session,
            id,
            record,
        })
    }
}

impl Module {
    /// The text for the driver.
    pub fn text(&self) -> Result<&str, Error> {
        Ok(self.session.text(self.id)?)
    }

    pub fn kernel_names(&self) -> Result<Vec<&str>, Error> {
        Ok(self.session.module(self.id)?.kernel_names())
    }

    /// Finds a kernel by its name, or by its name in C++ without the parameters.
    pub fn signature(&mut self, name: &str) -> Result<Signature, Error> {
        let module = self.session.module(self.id)?;
        let name = names::kernel(module, Some(name))
            .map_err(unknown)?
            .to_owned();
        let mut signature = Signature::of_kernel(self.session.decode(self.id, &name)?);
        if let Some(recorded) = self.record.kernel(&name) {
            signature.learn(recorded, &self.slots)?;
        }
        Ok(signature)
    }

    /// Runs a launch on copies of the host's arrays. The arrays get the results, unless a fault stops the launch.
    pub fn run(
        &mut self,
        signature: &Signature,
        geometry: Geometry,
        arguments: &[Argument],
        settings: &RunSettings,
        host: &mut dyn HostMemory,
    ) -> Result<Answer<Outcome>, Error> {
        self.session.machine.stop_when(settings.stop.clone());
        let cannot_launch = || signature.cannot_launch();
        let mirror = Mirror::new(
            &mut self.session,
            signature,
            arguments,
            settings.past_views,
            host,
        );
        let mut mirror = mirror.with_context(cannot_launch)?;
        let packed = signature.pack(arguments, &mut mirror)?;
        let each = signature.parameters.iter();
        let each = each.map(|it| packed.bytes[it.range.clone()].to_vec());
        let launch = Launch {
            cluster: geometry.cluster,
            shared_bytes: geometry.shared_bytes,
            is_cooperative: settings.is_cooperative,
            seed: settings.seed,
            finds_hazards: settings.finds_hazards,
            ..Launch::new(geometry.grid, geometry.block, each.collect())
        };
        let (allow, deny) = (&settings.allow, &settings.deny);
        let launched = (mirror.session).launch(self.id, &signature.name, &launch, allow, deny);
        let outcome = launched
            .map_err(|it| it.cause)
            .with_context(cannot_launch)?;
        if outcome.diagnostics.iter().all(|it| it.fault.is_none()) {
            let failed = || format!("`{}` failed", quoted(&signature.name));
            mirror.write_back(host).with_context(failed)?;
        }
        let warning = |message| Notice {
            severity: Severity::Warning,
            message,
        };
        Ok(Answer {
            value: outcome,
            notices: packed.doubts.into_iter().map(warning).collect(),
        })
    }

    /// Finds a variable by its name, or by its name in C++.
    pub fn variable(&self, name: &str) -> Result<Variable, Error> {
        let variables = self.session.module(self.id)?.variables();
        let all = variables.iter().map(|it| it.name).collect_vec();
        let place = names::find(name, &all, ".global or .const variable").map_err(unknown)?;
        let found = variables[place];
        let bytes = self
            .session
            .machine
            .buffer(found.address)
            .map_or(0, <[u8]>::len);
        let recorded = self
            .record
            .constants
            .iter()
            .find(|it| it.name == found.name);
        let typed = recorded
            .and_then(|it| it.type_id)
            .map(|id| self.slots[id.0].clone())
            .filter(|it| it.bytes == bytes);
        Ok(Variable {
            name: found.name.to_owned(),
            bytes,
            align: found.align,
            is_recorded: typed.is_some(),
            address: found.address,
            slot: typed.unwrap_or_else(|| Slot::of_variable(found.element, bytes).into()),
        })
    }

    /// The runner's copy of a variable.
    pub fn contents(&mut self, variable: &Variable) -> &mut [u8] {
        let contents = self.session.machine.buffer_mut(variable.address);
        contents.unwrap_or_default()
    }
}

fn unknown(error: anyhow::Error) -> anyhow::Error {
    Mistake::UnknownName(format!("{error:#}")).into()
}

impl Variable {
    /// The bytes of a value. Unless the variable has a Rust type, raw bytes may stand for only its start. If they are an
    /// array's, `element` is its type.
    pub fn encode(&self, value: &Argument, element: Option<Type>) -> Result<Vec<u8>, Error> {
        let (name, type_name) = (quoted(&self.name), quoted(&self.slot.type_name));
        let bytes = self.bytes_of(value, element);
        Ok(bytes.with_context(|| format!("cannot set `{name}: {type_name}`"))?)
    }

    /// The type of the one number that the variable holds.
    pub fn number(&self) -> Option<Type> {
        match self.slot.kind {
            SlotKind::Number(declared) | SlotKind::Untyped { declared, .. } => Some(declared),
            _ => None,
        }
    }

    /// Whether the variable's one number may be signed, although it is declared as unsigned.
    pub fn may_be_signed(&self) -> bool {
        let is_open = |it: Type| matches!(it.element, Element::Unsigned | Element::Bits);
        matches!(self.slot.kind, SlotKind::Untyped { declared, .. } if is_open(declared))
    }

    fn bytes_of(&self, value: &Argument, element: Option<Type>) -> Result<Vec<u8>> {
        if let (Some(wanted), Some(given)) = (self.slot.leaf, element) {
            let message =
                format!("it holds {wanted}, and the array has {given}; convert the array");
            ensure!(holds(wanted, given), Mistake::WrongKind(message));
        }
        if let Some(given) = element
            && u64::from(given.bits()) > 8 * self.align
        {
            bail!(Mistake::WrongKind(format!(
                "it is aligned to {}, and so does not hold {given}; convert the array, or give its bytes",
                counted(self.align as usize, "byte")
            )));
        }
        if let Argument::Bytes(bytes) | Argument::Record(bytes, _) = value
            && !self.is_recorded
        {
            let (size, given) = (counted(self.bytes, "byte"), bytes.len());
            ensure!(
                given <= self.bytes,
                "it has {size}, and the value has {given}"
            );
            return Ok(bytes.clone());
        }
        let mut bytes = vec![0; self.bytes];
        let mut encoder = Encoder {
            addresses: &mut NoAddresses,
            doubts: Vec::new(),
        };
        encoder.write(value, &self.slot, &mut bytes)?;
        Ok(bytes)
    }
}

/// A variable outlasts a launch, and the runner's copies of arrays do not.
struct NoAddresses;

impl Addresses for NoAddresses {
    fn of_array(&mut self, _: &View) -> Result<u64> {
        bail!("a variable cannot keep the address of an array; pass the array to the launch")
    }

    fn of_tensor_map(&mut self, _: [u8; MAP_BYTES]) -> Result<u64> {
        bail!("a variable cannot keep the address of a tensor map; pass the map to the launch")
    }
}
