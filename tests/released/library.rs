//! A user of the library crates, by the paths and the signatures of the release.

use ptxgen::builtin;
use ptxgen_analysis::check::{Checker, Code, Severity};
use ptxgen_analysis::diff::diff;
use ptxgen_analysis::reader::Module;
use ptxgen_codegen::rust::{self, BindingHashes, Interface, Parameter, Passing};
use ptxgen_codegen::templates::Templates;
use ptxgen_codegen::{export, output};
use ptxgen_gpu::bundle::{Case, Outcome, Results, Subject, Suite};
use ptxgen_isa_db::expand::expand;
use ptxgen_isa_db::lookup::Index;
use ptxgen_isa_db::probe::{Header, Line, checking_module};
use ptxgen_isa_db::store::{Schema, Selection, Store, StoreError, Unit};
use ptxgen_isa_db::{
    Direction, Disposition, Evidence, Floor, Form, Isa, Operand, Target, Usage, Version, describe,
};
use ptxgen_toolchain::lower::Lowerer;
use ptxgen_toolchain::ptxas::{Arch, Ptxas};
use tempfile::tempdir;

use crate::database;
use crate::page::{STIR, page};
use crate::support::{CURATED, ISA, tool};

fn form(spelling: &str) -> &'static Form {
    Index::new(&ISA, &CURATED.vocabulary).find(spelling)[0]
}

#[test]
fn the_model_describes_a_form() {
    let (form, target): (&Form, Target) = (
        form("redux.sync.add.s32"),
        ISA.manual.targets.resolve("8.0").unwrap(),
    );
    assert_eq!(
        form.floors.get(target),
        Some(Floor {
            min: Version::new(7, 0),
            max: None
        })
    );
    assert_eq!(
        describe::floors(&form.floors, &ISA.manual),
        "sm_80 and later from PTX 7.0"
    );
    assert_eq!(
        (form.disposition, form.evidence()),
        (Disposition::Strict, Evidence::Validated)
    );
    assert_eq!(
        (form.signature.layout.as_str(), form.syntax().as_str()),
        ("#, #, #", "redux.sync.add.s32 dst, src, membermask")
    );
    let Operand {
        name,
        direction,
        value_type,
        bits,
        immediate,
        ..
    } = &form.signature.operands[0];
    assert_eq!(
        (&**name, *direction, &**value_type, *bits, *immediate),
        ("dst", Direction::Out, "s32", 32, Usage::Never)
    );
    assert!(form.contract.convergent && !form.contract.is_safe());
    assert!(ISA.section(form).anchor.ends_with("redux-sync"));
}

#[test]
fn a_page_is_scraped_expanded_stored_and_compared() {
    let read = |version: Version, syntax: &str| -> Isa {
        let text =
            ptxgen_scraper::text::decode(page(&version.to_string(), syntax).as_bytes(), version)
                .unwrap();
        let (manual, problems) =
            ptxgen_scraper::read_manual(&text, version, "a test", &CURATED).unwrap();
        assert!(problems.is_empty());
        expand(manual, &CURATED).0
    };
    let (old, new) = (
        read(Version::new(9, 1), &STIR.replace(", .f32", "")),
        read(Version::new(9, 2), STIR),
    );
    assert_eq!(
        diff(&old, &new, &CURATED.vocabulary).changes[0]
            .forms
            .added
            .len(),
        2
    );

    let schema = Schema::new(builtin::migration_files()).unwrap();
    let mut store = Store::in_memory(&schema).unwrap();
    assert!(store.save(&new).unwrap());
    let stirring = |_: &_| {
        Ok::<_, StoreError>(Selection {
            prefixes: vec!["stir".to_owned()],
            ..Selection::default()
        })
    };
    assert_eq!(
        store
            .load(new.manual.version, stirring)
            .unwrap()
            .forms
            .len(),
        4
    );
    assert_eq!(
        store
            .count(new.manual.version, Unit::Forms, stirring)
            .unwrap(),
        4
    );

    let folder = database::folder_with_copy();
    let mut released = Store::open(&folder.path().join("ptxgen.db"), &schema).unwrap();
    assert_eq!(
        released.versions().unwrap(),
        [Version::new(9, 1), Version::new(9, 3)]
    );
}

#[test]
fn a_module_is_checked() {
    let module =
        Module::read(".version 8.0\n.target sm_90\n.entry k {\nwgmma.fence.sync.aligned;\n}\n")
            .unwrap();
    let checker = Checker::new(&ISA, &CURATED.vocabulary, || builtin::curated().ok());
    let findings = checker.findings(
        &checker.needs(&module),
        "sm_90".parse().unwrap(),
        Some(Version::new(8, 0)),
        0,
    );
    assert_eq!(
        (findings[0].severity, findings[0].code),
        (Severity::Error, Code::Unavailable)
    );
}

#[test]
fn ptxas_is_asked_about_a_form() {
    let (form, target) = (form("add.s32"), "sm_90".parse().unwrap());
    let ptxas = Ptxas::find(Some(&tool("ptxas"))).unwrap();
    let module = checking_module(
        Header {
            target,
            version: Version::new(8, 0),
        },
        &[&Line::new(form)],
    );
    assert!(
        ptxas
            .run(&module.text, Arch::Virtual(target), &[])
            .unwrap()
            .is_success()
    );
    assert!(
        Lowerer::new(&ptxas, None, &ISA.manual)
            .unwrap()
            .lower(&[form], target)
            .unwrap()[0]
            .is_ok()
    );
}

#[test]
fn bindings_are_described_and_written() {
    let form = form("lop3.b32");
    let interface = Interface::of(form).unwrap();
    let Parameter {
        name,
        passing,
        rust_type,
        operand,
    } = interface.parameters.last().unwrap();
    assert_eq!(
        (&**name, *passing, &**rust_type, *operand),
        ("IMM_LUT", Passing::Constant, "u32", Some(4))
    );
    assert_eq!(
        (&interface.results[..], &*interface.result_type),
        (&[("d".to_owned(), "u32".to_owned())][..], "u32")
    );
    assert_eq!(rust::function_path(form).unwrap(), "ptx::lop3_b32");
    assert_eq!(
        rust::call(form).unwrap(),
        "let d: u32 = ptx::lop3_b32::<IMM_LUT>(a, b, c);"
    );
    assert_eq!(
        BindingHashes::default().of(form),
        Some(form.proof.as_ref().unwrap().binding.as_str())
    );

    let mut isa = Isa::new(ISA.manual.clone(), vec![form.clone()]);
    rust::mark_outdated(&mut isa);
    let templates = Templates::new(builtin::template_files()).unwrap();
    let outputs = [
        rust::generate(&isa, None, &CURATED.vocabulary, &templates).unwrap(),
        export::json(&isa).unwrap(),
    ];
    let folder = tempdir().unwrap();
    output::write(folder.path(), &outputs).unwrap();
    assert!(output::check(folder.path(), &outputs).unwrap().is_empty());
    assert!(
        outputs[0]
            .get("ptx/src/opcodes/lop3.rs")
            .unwrap()
            .contains("fn lop3_b32")
    );
}

#[test]
fn the_files_of_a_gpu_run_are_read_and_written() {
    let subject = Subject {
        spelling: "add.s32".into(),
        shape: "d, a, b".into(),
        binding: "0".into(),
    };
    let suite = Suite {
        isa: "9.4".into(),
        target: "sm_90a".into(),
        cases: vec![Case {
            subject,
            ..Case::default()
        }],
    };
    assert_eq!(
        serde_json::to_value(&suite).unwrap()["cases"][0]["spelling"],
        "add.s32"
    );
    let results = r#"{"isa": "9.4", "target": "sm_90a", "date": "", "device": "", "driver": "", "caught_planted_swap": true,
        "cases": [[{"spelling": "add.s32", "shape": "", "binding": ""}, {"executes": "why"}]]}"#;
    assert_eq!(
        serde_json::from_str::<Results>(results).unwrap().cases[0].1,
        Outcome::Executes("why".into())
    );
}
