use ptxgen::filters::Filters;
use ptxgen::gpu::{BundleContents, BundleRequest};
use ptxgen::{Options, Ptxgen};
use ptxgen_gpu_bundle::{self as bundle, CaseKind, Outcome, Results, Suite};

use crate::support::{create, part, tool};

#[test]
fn the_figures_of_a_bundle_are_recorded() {
    let folder = tempfile::tempdir().unwrap();
    let request = BundleRequest {
        out: folder.path().join("bundle"),
        contents: BundleContents::Timings { nvdisasm: None },
        filters: Filters {
            globs: vec!["xor.b32".to_owned()],
            ..Filters::default()
        },
        sample: None,
        ptxas: Some(tool("ptxas")),
        program: Some(env!("CARGO_BIN_EXE_ptxgen-gpu").into()),
    };
    let written = crate::ptxgen().gpu_bundle(&request).unwrap().value;
    assert_eq!(written.cases, 2);

    let suite: Suite = bundle::read_json(&written.folder.join(bundle::SUITE)).unwrap();
    let timings = suite.cases.into_iter().map(|case| match case.kind {
        CaseKind::Benchmark(benchmark) => (case.subject, benchmark, Outcome::Timed(100_000)),
        kind => panic!("{kind:?}"),
    });
    let results = Results {
        isa: suite.isa,
        target: suite.target,
        date: "2099-01-01".to_owned(),
        timings: timings.collect(),
        ..Results::default()
    };
    let (file, db) = (folder.path().join("results"), folder.path().join("db"));
    bundle::write_json(&file, &results).unwrap();
    create(&db, &[&part(&["xor"])]);
    let ptxgen = Ptxgen::new(Options {
        db: Some(db.clone()),
        isa: None,
    });
    let run = ptxgen.gpu_record(&file).unwrap().value;
    assert_eq!((run.timed, run.unused, run.database), (1, 0, db));
}
