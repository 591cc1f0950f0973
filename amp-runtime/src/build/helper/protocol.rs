//! What the parent and the helper say to each other: JSON, and binaries as they are, in frames.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::build::{Failure, Job, Step};

#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    Take(Step),
    /// For the device that has been opened.
    Build(Job),
}

#[derive(Serialize, Deserialize)]
pub(super) enum Reply {
    /// Comes first, unasked, and names the folder of the helper's temporary files.
    Hello {
        scratch: Option<PathBuf>,
    },
    /// From here on a crash is the request's doing.
    Started,
    /// The binary follows in a frame of its own, which for a step is empty.
    Done,
    /// The driver would not open the device, for this reason.
    Declined(String),
    Failed(Failure),
}

pub(super) fn send_frame(mut socket: &UnixStream, bytes: &[u8]) -> io::Result<()> {
    socket.write_all(&(bytes.len() as u64).to_le_bytes())?;
    socket.write_all(bytes)
}

pub(super) fn receive_frame(mut socket: &UnixStream) -> io::Result<Vec<u8>> {
    let mut length = [0; 8];
    socket.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    let mut bytes = Vec::new();
    if socket.take(length).read_to_end(&mut bytes)? as u64 != length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(bytes)
}

pub(super) fn send(socket: &UnixStream, message: &impl Serialize) -> io::Result<()> {
    send_frame(socket, &serde_json::to_vec(message)?)
}

pub(super) fn receive<T: DeserializeOwned>(socket: &UnixStream) -> io::Result<T> {
    Ok(serde_json::from_slice(&receive_frame(socket)?)?)
}
