//! The helper's side: builds on request, and leaves nothing behind.

use std::error::Error;
use std::fs::{self, File};
use std::io;
use std::mem::{self, ManuallyDrop};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use rustix::process::{self, Resource, Rlimit, Signal};

use super::divert;
use super::protocol::{Reply, Request, receive, send, send_frame};
use crate::build::compile::{compile, load};
use crate::build::{Failure, Job, Step};
use crate::cl::{
    CommandQueue, Context, DeviceAddress, DeviceId, DeviceInfo, Platform, PlatformAddress,
};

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

    // Releasing it could hang, and the process is about to end.
    let mut context = ManuallyDrop::new(None);
    while let Ok(request) = requests.recv_timeout(IDLE_LIMIT) {
        send(&socket, &Reply::Started)?;
        let outcome = match (request, &*context) {
            (Request::Take(Step::Open(address, name)), _) => open(&address, &name)
                .map(|opened| *context = Some(opened))
                .map(|()| Vec::new())
                .map_err(|cause| Reply::Declined(cause.to_string())),
            // A refusal is for the parent to meet by itself.
            (Request::Take(step), _) => {
                drop(list(&step));
                Ok(Vec::new())
            }
            (Request::Build(job), Some(context)) => build(context, &job).map_err(Reply::Failed),
            (Request::Build(_), None) => Err(Reply::Declined("no device is open".into())),
        };
        match outcome {
            Ok(binary) => {
                send(&socket, &Reply::Done).and_then(|()| send_frame(&socket, &binary))?
            }
            Err(reply) => send(&socket, &reply)?,
        }
    }
    Ok(())
}

type Outcome<T> = Result<T, Box<dyn Error>>;

const NOT_SEEN: &str = "the helper does not see the device";

fn platform(address: &PlatformAddress) -> Outcome<Platform> {
    let platforms = address.route.platforms()?;
    Ok(platforms.into_iter().nth(address.index).ok_or(NOT_SEEN)?)
}

fn examine(address: &DeviceAddress) -> Outcome<(DeviceId, DeviceInfo)> {
    let platform = platform(&address.platform)?;
    let id = *platform.devices()?.get(address.index).ok_or(NOT_SEEN)?;
    Ok((
        id,
        platform.examine(id, [address.platform.index, address.index])?,
    ))
}

fn list(step: &Step) -> Outcome<()> {
    match step {
        Step::ListPlatforms(route) => drop(route.platforms()?),
        Step::ListDevices(address) => drop(platform(address)?.devices()?),
        Step::Examine(address) | Step::Open(address, _) => drop(examine(address)?),
    }
    Ok(())
}

fn open(address: &DeviceAddress, name: &str) -> Outcome<Context> {
    let (id, info) = examine(address)?;
    if info.name != name {
        return Err(NOT_SEEN.into());
    }
    let context = Context::new(id)?;
    // Some drivers start the device only for its first queue.
    mem::forget(CommandQueue::new(&context)?);
    Ok(context)
}

/// A binary that the driver has also been seen to load.
fn build(context: &Context, job: &Job) -> Result<Vec<u8>, Failure> {
    divert::prepare_pocl_for(job.group_size);
    let binary = compile(context, job)?;
    load(context, &binary, &job.options, &job.entry)?;
    Ok(binary)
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
