//! One of NVIDIA's programs: where it is, and a run of it that cannot hang.

use std::ffi::OsStr;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;
use std::{env, fmt, fs};

use ptxgen_files::path_in;
use wait_timeout::ChildExt;

#[derive(Debug, thiserror::Error)]
pub enum ToolError {
    #[error(
        "cannot find {name} on PATH, under CUDA_HOME or among Python's packages. \
         It needs no GPU: install it with `pip install {package}`, or with the CUDA toolkit"
    )]
    NotFound {
        name: &'static str,
        package: &'static str,
    },
    #[error("cannot run {}", path.display())]
    Start { path: PathBuf, source: io::Error },
    #[error("{} does not work as {name}: {why}", path.display())]
    Broken {
        name: &'static str,
        path: PathBuf,
        why: String,
    },
    #[error(
        "{name} gave no verdict: {why}. See that it has enough memory and disk space, \
         and run the command again to resume"
    )]
    NoVerdict { name: &'static str, why: String },
    #[error("cannot use a temporary file; free some space, or point TMPDIR at another folder")]
    Scratch(#[from] io::Error),
}

#[derive(Debug, Clone)]
pub struct Tool {
    name: &'static str,
    path: PathBuf,
}

/// How a run ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Exited(ExitStatus),
    /// The program was still running after this long, and was stopped.
    TimedOut(Duration),
}

#[derive(Debug)]
pub struct Output {
    pub ending: Ending,
    pub stdout: String,
    pub stderr: String,
}

impl Ending {
    pub fn is_success(self) -> bool {
        matches!(self, Self::Exited(status) if status.success())
    }

    /// Whether the program's own code faulted, which its input may have caused.
    pub fn is_crash(self) -> bool {
        match self {
            Self::TimedOut(_) => false,
            // SIGILL, SIGTRAP, SIGABRT, SIGFPE and SIGSEGV.
            #[cfg(unix)]
            Self::Exited(status) => {
                matches!(
                    std::os::unix::process::ExitStatusExt::signal(&status),
                    Some(4 | 5 | 6 | 8 | 11)
                )
            }
            // An unhandled exception on Windows, such as 0xC0000005.
            #[cfg(not(unix))]
            Self::Exited(status) => status.code().is_some_and(|code| code < -1),
        }
    }

    /// Whether something outside the program ended it, so that the run says nothing of its input.
    pub fn is_imposed(self) -> bool {
        match self {
            Self::TimedOut(_) => true,
            Self::Exited(status) => status.code().is_none() && !self.is_crash(),
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            // Whether a core is dumped depends on the machine, and this text is stored.
            Self::Exited(status) => write!(
                f,
                "ended with {}",
                status.to_string().replace(" (core dumped)", "")
            ),
            Self::TimedOut(limit) => write!(f, "gave no answer in {} s", limit.as_secs()),
        }
    }
}

impl Tool {
    /// The ptxas at `path` if one is given, else the first on PATH, under CUDA_HOME or where pip
    /// put it.
    pub fn ptxas(path: Option<&Path>) -> Result<Self, ToolError> {
        Self::find("ptxas", "nvidia-cuda-nvcc", path, None)
    }

    /// Finds nvdisasm, first beside `ptxas`, since an older nvdisasm cannot read its output.
    pub fn nvdisasm(path: Option<&Path>, ptxas: &Path) -> Result<Self, ToolError> {
        Self::find("nvdisasm", "nvidia-cuda-nvdisasm", path, ptxas.parent())
    }

    /// The nvcc beside `ptxas`, else found like it.
    pub fn nvcc(ptxas: &Path) -> Result<Self, ToolError> {
        Self::find("nvcc", "nvidia-cuda-nvcc", None, ptxas.parent())
    }

    fn find(
        name: &'static str,
        package: &'static str,
        path: Option<&Path>,
        first: Option<&Path>,
    ) -> Result<Self, ToolError> {
        let file = format!("{name}{}", env::consts::EXE_SUFFIX);
        let search_path = env::var_os("PATH").unwrap_or_default();
        let homes = ["CUDA_HOME", "CUDA_PATH"].into_iter().filter_map(path_in);
        let folders = (first.map(Path::to_owned).into_iter())
            .chain(env::split_paths(&search_path))
            .chain(homes.map(|home| home.join("bin")))
            .chain(std::iter::once_with(pip_folders).flatten())
            .chain([PathBuf::from("/usr/local/cuda/bin")]);
        let mut found = folders
            .filter(|folder| !folder.as_os_str().is_empty())
            .map(|folder| folder.join(&file));
        let path = path
            .map(Path::to_owned)
            .or_else(|| found.find(|path| path.is_file()));
        path.map(|path| Self { name, path })
            .ok_or(ToolError::NotFound { name, package })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn broken(&self, why: impl Into<String>) -> ToolError {
        ToolError::Broken {
            name: self.name,
            path: self.path.clone(),
            why: why.into(),
        }
    }

    pub fn no_verdict(&self, why: impl Into<String>) -> ToolError {
        ToolError::NoVerdict {
            name: self.name,
            why: why.into(),
        }
    }

    pub fn run(&self, arguments: &[&OsStr], limit: Duration) -> Result<Output, ToolError> {
        // Files, unlike pipes, never fill up and so need no thread to drain them.
        let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let mut command = Command::new(&self.path);
        command
            .args(arguments)
            .stdin(Stdio::null())
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?);
        let failed = |source| ToolError::Start {
            path: self.path.clone(),
            source,
        };
        let mut child = command.spawn().map_err(failed)?;
        let ending = match child.wait_timeout(limit).map_err(failed)? {
            Some(status) => Ending::Exited(status),
            None => {
                child.kill().and_then(|()| child.wait()).map_err(failed)?;
                Ending::TimedOut(limit)
            }
        };
        Ok(Output {
            ending,
            stdout: text_of(stdout)?,
            stderr: text_of(stderr)?,
        })
    }
}

/// What a program wrote to a temporary file. NVIDIA's programs do not report a failed write there, so it is an error
/// if the file cannot take another block.
fn text_of(mut file: fs::File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    file.write_all(&[0; 4096])?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The `bin` folders of NVIDIA's Python packages: `nvidia/cu13/bin`, or `nvidia/cuda_nvcc/bin`
/// before CUDA 13.
fn pip_folders() -> Vec<PathBuf> {
    let children = |folder: PathBuf| {
        let mut children: Vec<_> = fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .collect();
        children.sort();
        children
    };
    // The empty entry of `sys.path` is the current folder, where nothing was installed.
    let script = "import sys; print(*filter(None, sys.path), sep='\\n')";
    let ask = |python: &'static str| {
        let python = Tool {
            name: python,
            path: python.into(),
        };
        python
            .run(&["-c", script].map(OsStr::new), Duration::from_secs(30))
            .ok()
            .map(|output| output.stdout)
    };
    let imported = ["python3", "python"]
        .into_iter()
        .find_map(ask)
        .unwrap_or_default();
    let environments = ["VIRTUAL_ENV", "CONDA_PREFIX"]
        .into_iter()
        .filter_map(path_in);
    // pip puts a program in the `bin` or `Scripts` of its environment, which need not be the active one.
    let installed = env::current_exe()
        .ok()
        .and_then(|program| Some(program.parent()?.parent()?.to_owned()));
    let user = env::home_dir().map(|home| home.join(".local"));
    let sites = |prefix: PathBuf| {
        let libraries = if cfg!(windows) {
            vec![prefix.join("Lib")]
        } else {
            children(prefix.join("lib"))
        };
        libraries
            .into_iter()
            .map(|library| library.join("site-packages"))
    };
    (installed.into_iter().chain(environments).flat_map(sites))
        .chain(imported.lines().map(PathBuf::from))
        .chain(user.into_iter().flat_map(sites))
        .flat_map(|site| children(site.join("nvidia")))
        .map(|package| package.join("bin"))
        .collect()
}
