//! How `ptx-host` talks to the runner in a `ptxgen runner` process, through its standard input and output.
//!
//! Each [`Request`] has one [`Reply`]. A message is a line of JSON, followed by the raw bytes that the line counts.
//! Users keep a copy of this file in their workspace, so a change must leave the earlier messages valid.

use std::io::{self, BufRead, Read, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Geometry, Limits};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request {
    /// Empties the machine, and sets its limits.
    Start(Limits),
    /// Makes a buffer of zeros. The reply is its address.
    Allocate {
        bytes: u64,
    },
    Free {
        buffer: u64,
    },
    /// Copies the message's bytes into the buffer or the variable that starts at `buffer`.
    Write {
        buffer: u64,
        offset: u64,
    },
    /// The reply has the bytes.
    Read {
        buffer: u64,
        offset: u64,
        bytes: u64,
    },
    /// Checks and loads a module. The reply is its number.
    Load {
        name: String,
        text: String,
    },
    /// The reply is the place of a module's variable.
    FindVariable {
        module: u64,
        name: String,
    },
    Launch(LaunchRequest),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LaunchRequest {
    pub module: u64,
    pub kernel: String,
    pub geometry: Geometry,
    /// The bytes of each parameter.
    pub arguments: Vec<Vec<u8>>,
    /// Addresses within buffers, each with the name that diagnostics are to give its buffer.
    pub buffer_names: Vec<(u64, String)>,
    pub is_cooperative: bool,
    pub seed: u64,
    /// The codes of the hazards that are left out.
    pub allow: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reply {
    Done,
    Number(u64),
    Variable {
        address: u64,
        bytes: u64,
    },
    Launched(Outcome),
    /// The request was not carried out, for this reason.
    Refused(String),
}

/// A launch that started.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    /// What the kernel printed.
    pub output: String,
    /// The diagnostics, as `ptxgen run` prints them.
    pub diagnostics: String,
    pub has_errors: bool,
}

#[derive(Serialize, Deserialize)]
struct Head<T> {
    message: T,
    bytes: u64,
}

pub fn send(to: &mut impl Write, message: &impl Serialize, bytes: &[u8]) -> io::Result<()> {
    let mut line = serde_json::to_vec(&Head {
        message,
        bytes: bytes.len() as u64,
    })?;
    line.push(b'\n');
    to.write_all(&line)?;
    to.write_all(bytes)?;
    to.flush()
}

/// Returns `None` if the other side has closed the stream between two messages.
pub fn receive<T: DeserializeOwned>(from: &mut impl BufRead) -> io::Result<Option<(T, Vec<u8>)>> {
    let mut line = Vec::new();
    if from.read_until(b'\n', &mut line)? == 0 {
        return Ok(None);
    }
    let head: Head<T> = serde_json::from_slice(&line)?;
    let mut bytes = Vec::new();
    if (from.take(head.bytes).read_to_end(&mut bytes)? as u64) < head.bytes {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(Some((head.message, bytes)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_come_back_whole_and_a_cut_stream_is_an_error() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let text: String = (0..random.usize(..20))
                .map(|_| random.char('\0'..'\u{100}'))
                .collect();
            let bytes: Vec<u8> = (0..random.usize(..40)).map(|_| random.u8(..16)).collect();
            let request = Request::Load {
                name: text.clone(),
                text,
            };
            let mut stream = Vec::new();
            send(&mut stream, &request, &bytes).unwrap();
            let cut = random.usize(1..stream.len() - 1);
            assert!(receive::<Request>(&mut &stream[..cut]).is_err());

            send(&mut stream, &Reply::Done, &[]).unwrap();
            let mut reader = &stream[..];
            assert_eq!(receive(&mut reader).unwrap(), Some((request, bytes)));
            assert_eq!(receive(&mut reader).unwrap(), Some((Reply::Done, vec![])));
            assert_eq!(receive::<Reply>(&mut reader).unwrap(), None);
        }
    }
}
