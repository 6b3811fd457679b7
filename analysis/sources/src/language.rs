//! The languages whose files can hold PTX.

use std::path::Path;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Ptx,
    /// C, C++ and CUDA.
    C,
    Rust,
    Python,
    Julia,
}

impl Language {
    /// A file with no extension is taken for a C++ header.
    pub fn of(path: &Path) -> Option<Self> {
        match path
            .extension()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase()
            .as_str()
        {
            "ptx" => Some(Self::Ptx),
            "" | "c" | "cc" | "cpp" | "cxx" | "cu" | "cuh" | "h" | "hh" | "hpp" | "hxx" | "inc"
            | "inl" | "ipp" | "tcc" | "tpp" | "cuinl" => Some(Self::C),
            "rs" => Some(Self::Rust),
            "py" | "pyx" => Some(Self::Python),
            "jl" => Some(Self::Julia),
            _ => None,
        }
    }
}
