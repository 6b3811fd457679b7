//! The store, and the commands that read it.

mod evidence;
mod expansion;
mod faults;
mod killed;
mod lowerings;
#[path = "../scrape/page.rs"]
mod page;
mod records;
mod routes;
mod secrets;
mod stale;
mod store;
#[path = "../support/mod.rs"]
mod support;

use std::path::Path;
use std::sync::Arc;

use ptxgen::builtin;
use ptxgen_isa_model::{Assembler, Form, Isa, Lowering, LoweringClass, Target, Verdict, Version};
use ptxgen_isa_store::store::{OnWait, Schema, Selection, Store, StoreError};
use support::{ISA as SNAPSHOT, create, part, ptxgen, succeeds};

fn schema() -> Schema {
    builtin::schema().unwrap()
}

fn open(path: &Path) -> Store {
    Store::open(path, &schema(), OnWait::default()).unwrap()
}

fn target(name: &str) -> Target {
    name.parse().unwrap()
}

fn form_of(spelling: &str) -> Form {
    let mut forms = SNAPSHOT.forms.iter();
    let found = forms.find(|form| form.spelling.as_str() == spelling);
    found.unwrap().clone()
}

fn load(store: &mut Store, version: Version, selection: Selection) -> Isa {
    store
        .load(version, |_| Ok::<_, StoreError>(selection))
        .unwrap()
}

/// A form as if a ptxas had found these floors, such as `sm_80=7.0`; with none, it is refused.
fn judged(form: &Form, floors: &[&str]) -> Form {
    let cell = |cell: &&str| {
        cell.split_once('=')
            .map(|(name, floor)| (target(name), floor.parse().unwrap()))
            .unwrap()
    };
    let floors = Arc::new(
        floors
            .iter()
            .map(cell)
            .collect::<ptxgen_isa_model::Floors>(),
    );
    let targets = SNAPSHOT
        .manual
        .targets
        .iter()
        .map(|info| info.target)
        .collect();
    let assembler = Arc::new(Assembler {
        release: "1.2.3".into(),
        max_version: SNAPSHOT.manual.version,
        targets,
    });
    let message = floors
        .is_empty()
        .then(|| "Arguments mismatch for 'it'".to_owned());
    let verdict = Verdict {
        assembler,
        floors: floors.clone(),
        assembles: !floors.is_empty(),
        message,
    };
    Form {
        verdict: Some(Arc::new(verdict)),
        floors,
        lowering: None,
        ..form.clone()
    }
}

fn emulated(form: Form, on: &str) -> Form {
    let opcodes = ["IMMA".to_owned(), "LOP3".to_owned()].into();
    let lowering = Lowering {
        class: LoweringClass::Emulated,
        count: 74,
        opcodes,
        slow_path: false,
    };
    Form {
        lowering: Some(Arc::new([(target(on), lowering)].into())),
        ..form
    }
}
