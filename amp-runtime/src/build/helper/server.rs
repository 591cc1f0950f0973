//! The helper's side: builds on request, and leaves nothing behind.

use std::fs::{self, File};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use rustix::process::{self, Resource, Rlimit, Signal};

use super::protocol::{Reply, Request, receive, send, send_frame};
use crate::build::compile::compile;
use crate::cl::{self, Context};

/// A context holds device memory, so an idle helper ends. The parent starts another if needed.
const IDLE_LIMIT: Duration = Duration::from_secs(30);

pub(super) fn serve(scratch: Option<PathBuf>) -> ! {
    // A crash is expected here, and reported. It should leave no core file.
    let _ = process::setrlimit(
        Resource::Core,
        Rlimit {
            current: Some(0),
            maximum: Some(0),
        },
    );
    if let Err(error) = converse(scratch.as_deref()) {
        eprintln!("amp's build helper: {error}");
    }
    leave(scratch.as_deref())
}

fn converse(scratch: Option<&Path>) -> io::Result<()> {
    // Programs that the compiler starts must not inherit the socket and keep it open.
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    let scratch = scratch.map(Path::to_owned);
    send(
        &socket,
        &Reply::Hello {
            scratch: scratch.clone().filter(|path| path.to_str().is_some()),
        },
    )?;

    // Reading on another thread notices the parent's end even while the compiler hangs.
    let (forward, requests) = mpsc::channel();
    let incoming = socket.try_clone()?;
    thread::Builder::new().spawn(move || {
        while receive(&incoming).is_ok_and(|request| forward.send(request).is_ok()) {}
        leave(scratch.as_deref())
    })?;

    let context = open(&requests);
    while let Ok(Request::Build(job)) = requests.recv_timeout(IDLE_LIMIT) {
        let context = match &context {
            Ok(context) => context,
            Err(reason) => return send(&socket, &Reply::NoDevice(reason.clone())),
        };
        send(&socket, &Reply::Started)?;
        match compile(context, &job) {
            Ok(binary) => {
                send(&socket, &Reply::Built).and_then(|()| send_frame(&socket, &binary))?
            }
            Err(failure) => send(&socket, &Reply::Failed(failure))?,
        }
    }
    // Releasing it could hang, and the process is about to end.
    std::mem::forget(context);
    Ok(())
}

fn open(requests: &Receiver<Request>) -> Result<Context, String> {
    let platforms = cl::platforms().map_err(|problem| problem.to_string())?;
    let Ok(Request::Open { position, name }) = requests.recv_timeout(IDLE_LIMIT) else {
        return Err("no device was named".into());
    };
    let named = |platform: &cl::Platform| {
        platform
            .devices()
            .into_iter()
            .flatten()
            .find(|(_, info)| info.name == name && info.position[1] == position[1])
    };
    // The loader's order of drivers is the same as in the parent, unless one has changed since.
    let mut likeliest_first = platforms.get(position[0]).into_iter().chain(&platforms);
    let (id, _) = likeliest_first
        .find_map(named)
        .ok_or("the helper does not see the device")?;
    Context::new(id).map_err(|error| error.to_string())
}

/// Ends the helper and whatever its compiler has started, without running exit handlers.
fn leave(scratch: Option<&Path>) -> ! {
    if let Some(folder) = scratch {
        // The compiler may still be adding files.
        let _ = (0..8).any(|_| fs::remove_dir_all(folder).is_ok());
    }
    let own = process::getpid();
    let _ = process::kill_process_group(own, Signal::KILL);
    let _ = process::kill_process(own, Signal::KILL);
    std::process::abort()
}
