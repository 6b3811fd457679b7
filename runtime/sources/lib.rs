//! The hand-written halves of the crates that ptxgen generates, as text.
//!
//! The packages beside this one compile, format and lint these files. Their manifests lie apart from the files, because
//! `cargo package` leaves out any folder that has a manifest.
//!
//! Where a crate has a generated file, a stand-in of the same name borrows it from `generated/`. `emit` writes the real
//! file in the stand-in's place.

use include_dir::{Dir, DirEntry, include_dir};

static PTX: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/ptx");
static MACROS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/ptx-macros");
static BINDING: Dir<'_> = include_dir!("$BINDING_SOURCE");
static FORMS: Dir<'_> = include_dir!("$FORMS_SOURCE");
static HOST: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/ptx-host");
static LAUNCH: Dir<'_> = include_dir!("$LAUNCH_SOURCE");
static WORKSPACE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/workspace");

/// The hand-written files of one crate or workspace.
#[derive(Debug, Clone, Copy)]
pub enum Sources {
    /// `ptx-intrinsics` and its build script.
    Ptx,
    /// The procedural macros of `ptx-intrinsics`.
    Macros,
    /// `ptxgen-binding`, on which the macros depend.
    Binding,
    /// `ptxgen-forms`, which computes results under the feature `host`.
    Forms,
    /// `ptx-host`, which launches kernels.
    Host,
    /// `ptxgen-launch`, on which `ptx-host` depends.
    Launch,
    /// The workspace of `ptxgen new`.
    Workspace,
}

impl Sources {
    /// The path and the text of each Rust file. A path starts at the manifest's folder.
    pub fn files(self) -> Vec<(String, &'static str)> {
        let (folder, prefix) = match self {
            Self::Ptx => (&PTX, ""),
            Self::Macros => (&MACROS, ""),
            Self::Binding => (&BINDING, "src/"),
            Self::Forms => (&FORMS, "src/"),
            Self::Host => (&HOST, ""),
            Self::Launch => (&LAUNCH, "src/"),
            Self::Workspace => (&WORKSPACE, ""),
        };
        let mut files = Vec::new();
        let mut entries: Vec<&DirEntry<'_>> = folder.entries().iter().collect();
        while let Some(entry) = entries.pop() {
            entries.extend(entry.children());
            let path = format!("{prefix}{}", entry.path().display());
            if path.ends_with(".rs")
                && let Some(text) = entry.as_file().and_then(|file| file.contents_utf8())
            {
                files.push((path, text));
            }
        }
        files
    }
}
