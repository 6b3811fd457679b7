//! The path of every public item of the released library crates. It passes by compiling.

#![allow(unused_imports)]

mod ptxgen_items {
    use ptxgen::build;
}
mod builtin_items {
    use ptxgen::builtin::{
        File, curated, curated_files, migration_files, snapshot_files, template_files, vocabulary,
    };
}
mod analysis_census_items {
    use ptxgen_analysis::census::{
        Coverage, Dispositions, Entry, Judged, Language, Operation, SectionCoverage, Sighting,
        Unresolved, coverage, llvm_operations, ptx_operations, sightings,
    };
}
mod analysis_check_items {
    use ptxgen_analysis::check::{
        Checker, Code, Finding, Limit, Need, Needs, Severity, layout, limits,
    };
}
mod analysis_diff_items {
    use ptxgen_analysis::diff::{Changes, Diff, FloorChange, FormName, Name, SectionChanges, diff};
}
mod analysis_reader_items {
    use ptxgen_analysis::reader::{
        Element, Fault, Item, Kind, Lines, MAX_BYTES, Module, NotPtx, Position, Reader, Shape,
        Token, Use, decode, statement,
    };
}
mod codegen_items {
    use ptxgen_codegen::Error;
}
mod codegen_coverage_items {
    use ptxgen_codegen::coverage::generate;
}
mod codegen_export_items {
    use ptxgen_codegen::export::{SCHEMA, custom, json};
}
mod codegen_fixtures_items {
    use ptxgen_codegen::fixtures::{Options, generate};
}
mod codegen_output_items {
    use ptxgen_codegen::output::{Difference, Files, OutputError, State, check, write};
}
mod codegen_rust_items {
    use ptxgen_codegen::rust::{
        BindingHashes, Interface, Parameter, Passing, Unbindable, call, function_path, generate,
        mark_outdated, shape_words,
    };
}
mod codegen_site_items {
    use ptxgen_codegen::site::generate;
}
mod codegen_suite_items {
    use ptxgen_codegen::suite::{Call, Kernel, Route, generate, skip_reason};
}
mod codegen_templates_items {
    use ptxgen_codegen::templates::{SUFFIX, TemplateError, Templates};
}
mod codegen_templates_escape_items {
    use ptxgen_codegen::templates::escape::{
        c_string, cell_code, code, comment, file_name, html, identifier, json, markdown, prose,
        rust_string, url,
    };
}
mod gpu_items {
    use ptxgen_gpu::{CONTROL_SOURCE, main};
}
mod gpu_bundle_items {
    use ptxgen_gpu::bundle::{
        Case, Outcome, RESULTS, Results, SUITE, Subject, Suite, read_compressed, write_compressed,
    };
}
mod isa_db_items {
    use ptxgen_isa_db::{
        Assembler, Clause, Contract, Curated, Direction, Disposition, Evidence, Flavor, Floor,
        Floors, Form, Isa, Lowering, LoweringClass, Lowerings, Manual, Operand, OperandPattern,
        Outcome, ParseError, Pattern, Problem, Proof, Reach, Release, Rename, Requirement, Rule,
        RuleId, Run, Section, SectionKind, Selector, Signature, Slot, Source, Space, Spelling,
        Symbol, Target, TargetInfo, Targets, Usage, Values, Verdict, Version, Vocabulary, digest,
        drop_in_background, short_digest,
    };
}
mod isa_db_curated_items {
    use ptxgen_isa_db::curated::{
        Block, ContractRule, Curated, CuratedError, Curation, DispositionRule, Entry, Erratum,
        OperandRule, Phrase, Reasoned, Trait, TypeInfo, Vocabulary,
    };
}
mod isa_db_describe_items {
    use ptxgen_isa_db::describe::{contract, cuda, floors, lowering, operand, targets};
}
mod isa_db_expand_items {
    use ptxgen_isa_db::expand::{
        MAX_CANDIDATES, MAX_FORMS, documented_floors, expand, forbidden, unexplained_losses,
    };
}
mod isa_db_expr_items {
    use ptxgen_isa_db::expr::{Candidate, EvalError, Expr, Value, glob};
}
mod isa_db_lookup_items {
    use ptxgen_isa_db::lookup::{Fault, Index, Miss, diagnose, nearest};
}
mod isa_db_manifest_items {
    use ptxgen_isa_db::manifest::{Case, Expect, Fixture, Manifest, Why};
}
mod isa_db_probe_items {
    use ptxgen_isa_db::probe::{
        Change, Header, Kernel, Line, MARK, Module, SLOT_BYTES, SLOTS_START, Setting, Variation,
        checking_module, compiling_module,
    };
}
mod isa_db_snapshot_items {
    use ptxgen_isa_db::snapshot::{
        Results, Snapshot, SnapshotError, factor, load, unfactor, write,
    };
}
mod isa_db_store_items {
    use ptxgen_isa_db::store::{
        Answer, Kind, Schema, Selection, Store, StoreError, Unit, fingerprint,
    };
}
mod scraper_items {
    use ptxgen_scraper::{PageError, read_manual};
}
mod scraper_address_items {
    use ptxgen_scraper::address::{NVIDIA, published};
}
mod scraper_download_items {
    use ptxgen_scraper::download::{DownloadError, Downloader, Event, Failure};
}
mod scraper_notes_items {
    use ptxgen_scraper::notes::{Notes, read};
}
mod scraper_page_items {
    use ptxgen_scraper::page::{PageSection, sections};
}
mod scraper_prose_items {
    use ptxgen_scraper::prose::Block;
}
mod scraper_syntax_items {
    use ptxgen_scraper::syntax::{Unread, parse};
}
mod scraper_text_items {
    use ptxgen_scraper::text::{MAX_NESTING, MAX_PAGE_BYTES, decode};
}
mod toolchain_build_items {
    use ptxgen_toolchain::build::{
        Assembly, BuildError, Builder, Module, Ptxas, Resources, Target, Version, cache_folder,
        default_version, write_whole,
    };
}
mod toolchain_journal_items {
    use ptxgen_toolchain::journal::{Journal, Progress};
}
mod toolchain_lower_items {
    use ptxgen_toolchain::lower::{Lowered, Lowerer, representatives};
}
mod toolchain_ptxas_items {
    use ptxgen_toolchain::ptxas::{
        Arch, Diagnostic, Ending, Output, Ptxas, Refusal, Report, Tool, ToolError,
    };
}
mod toolchain_verify_items {
    use ptxgen_toolchain::verify::{Measurement, assembler, run_fixture};
}
