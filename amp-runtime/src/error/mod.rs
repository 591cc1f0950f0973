//! The one error type.

mod kind;
mod text;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use amp_compiler::CompilerBug;
use amp_core::Location;
use amp_core::reshape::Misfit;

pub use kind::{ErrorKind, Stage};
pub(crate) use text::spell_item;

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation failed, where in the Rust source, and on which accelerator.
///
/// `Debug` prints the same text as `Display`, because that is what `unwrap` and `main` show.
///
/// ```
/// use amp::prelude::*;
///
/// let (from, mut to) = (vec![1, 2], [0; 3]);
/// let error = parallel_for_each!(3, |i| to[i] = from[i]).unwrap_err();
/// assert_eq!(error.kind(), amp::ErrorKind::OutOfBounds);
/// assert_eq!(error.message(), "index out of bounds: the len is 2 but the index is 2");
/// assert_eq!(error.item(), Some(&[2][..]));
/// # Ok::<(), amp::Error>(())
/// ```
#[doc(alias = "runtime_exception")]
#[derive(Clone)]
pub struct Error(Arc<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    location: Option<Location>,
    item: Option<Vec<usize>>,
    kernel: Option<String>,
    accelerator: Option<String>,
    stage: Option<Stage>,
    notes: Vec<(Label, String)>,
    driver_log: Option<String>,
    report: Option<PathBuf>,
    /// Shared by all errors that are made from this one.
    reported: Arc<AtomicBool>,
}

/// What a further line of an error is about. Lines are printed in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Label {
    Cause,
    Note,
    Driver,
    Tried,
    Help,
}

impl Error {
    /// What went wrong.
    #[doc(alias = "get_error_code")]
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The first line of the error. For a kernel's panic, it is the panic's message.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The Rust that is at fault, or else the kernel or the call that failed.
    pub fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }

    /// The coordinates of the item that panicked. If several did, it is any one of them.
    pub fn item(&self) -> Option<&[usize]> {
        self.0.item.as_deref()
    }

    /// The accelerator's description, with its driver.
    pub fn accelerator(&self) -> Option<&str> {
        self.0.accelerator.as_deref()
    }

    /// What the runtime was doing.
    pub fn stage(&self) -> Option<Stage> {
        self.0.stage
    }

    /// What the driver's compiler said about a failed build. The error's text has only a part.
    pub fn driver_log(&self) -> Option<&str> {
        self.0.driver_log.as_deref()
    }

    /// Where the report of a failed build was saved.
    pub fn report(&self) -> Option<&Path> {
        self.0.report.as_deref()
    }

    /// An error of your own, such as for a bad argument. It names the line that called, or with
    /// `#[track_caller]` the line that called that.
    #[track_caller]
    #[doc(hidden)]
    pub fn at_caller(kind: ErrorKind, message: impl Into<String>) -> Self {
        let caller = location_of(std::panic::Location::caller());
        Self::new(kind, message).at(&caller).reported()
    }

    /// Names the line that called, as `at_caller` does, in place of any under the directory `library`.
    #[doc(hidden)]
    #[track_caller]
    pub fn leaving(self, library: &Path) -> Self {
        let is_outside = |location: &Location| !Path::new(&*location.file).starts_with(library);
        let caller = location_of(std::panic::Location::caller());
        self.with(|details| details.location = details.location.take().filter(is_outside))
            .at(&caller)
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Arc::new(Details {
            kind,
            message: message.into(),
            location: None,
            item: None,
            kernel: None,
            accelerator: None,
            stage: None,
            notes: Vec::new(),
            driver_log: None,
            report: None,
            reported: Arc::default(),
        }))
    }

    fn with(mut self, change: impl FnOnce(&mut Details)) -> Self {
        change(Arc::make_mut(&mut self.0));
        self
    }

    /// Like `on` and `in_kernel`, this keeps what is already there, which is nearer the cause.
    pub(crate) fn at(self, location: &Location) -> Self {
        self.with(|details| _ = details.location.get_or_insert_with(|| location.clone()))
    }

    pub(crate) fn on(self, accelerator: &impl fmt::Display) -> Self {
        self.with(|details| {
            _ = details
                .accelerator
                .get_or_insert_with(|| accelerator.to_string())
        })
    }

    pub(crate) fn in_kernel(self, name: &str, location: &Location) -> Self {
        let describe = || format!("in `{name}` at {location}");
        self.at(location)
            .with(|details| _ = details.kernel.get_or_insert_with(describe))
    }

    pub(crate) fn in_item(self, coordinates: Vec<usize>) -> Self {
        self.with(|details| details.item = Some(coordinates))
    }

    /// For an item of a domain that starts `rows` into the user's, unless it is an earlier kernel's.
    pub(crate) fn rows_further_on(self, rows: usize) -> Self {
        self.with(|details| {
            if let (Some(item), None) = (&mut details.item, &details.kernel) {
                item[0] += rows;
            }
        })
    }

    pub(crate) fn during(self, stage: Stage) -> Self {
        self.with(|details| details.stage = Some(stage))
    }

    pub(crate) fn with_log(self, log: String) -> Self {
        self.with(|details| details.driver_log = Some(log))
    }

    pub(crate) fn with_report(self, path: PathBuf) -> Self {
        self.with(|details| details.report = Some(path))
    }

    /// Adds a line, unless the error has it already.
    pub(crate) fn note(self, label: Label, text: impl ToString) -> Self {
        let note = (label, text.to_string());
        if self.0.notes.contains(&note) {
            return self;
        }
        self.with(|details| {
            details.notes.push(note);
            details.notes.sort_by_key(|(label, _)| *label);
        })
    }

    /// Notes that the program is being given this error, so that no `Drop` need panic over it.
    pub(crate) fn reported(self) -> Self {
        self.0.reported.store(true, Ordering::Relaxed);
        self
    }

    pub(crate) fn was_reported(&self) -> bool {
        self.0.reported.load(Ordering::Relaxed)
    }
}

/// Logs a warning through `tracing`, or on standard error if the program has no subscriber.
pub(crate) fn warn(message: fmt::Arguments<'_>) {
    if tracing::dispatcher::get_default(|current| current.is::<tracing::subscriber::NoSubscriber>())
    {
        eprintln!("amp: warning: {message}");
    } else {
        tracing::warn!("{message}");
    }
}

impl From<CompilerBug> for Error {
    fn from(bug: CompilerBug) -> Self {
        let message = format!(
            "internal compiler error after {}: {}",
            bug.stage, bug.problem
        );
        let help = "this is a bug in amp; please report it with the kernel";
        Self::new(ErrorKind::Internal, message)
            .at(&bug.location)
            .during(Stage::Translating)
            .note(Label::Help, help)
    }
}

impl From<Misfit> for Error {
    fn from(misfit: Misfit) -> Self {
        let kind = match misfit {
            Misfit::Section { .. } | Misfit::Projection { .. } | Misfit::Split { .. } => {
                ErrorKind::OutOfBounds
            }
            _ => ErrorKind::InvalidExtent,
        };
        Self::new(kind, misfit.to_string())
    }
}

pub(crate) fn location_of(place: &std::panic::Location<'_>) -> Location {
    Location {
        file: place.file().into(),
        line: place.line(),
        column: place.column(),
    }
}

/// Readies the outcome of a public function for its caller.
#[track_caller]
pub(crate) fn to_caller<T>(outcome: Result<T>) -> Result<T> {
    let caller = std::panic::Location::caller();
    outcome.map_err(|error| error.at(&location_of(caller)).reported())
}

impl std::error::Error for Error {}

pub(crate) fn no_thread(cause: std::io::Error) -> Error {
    Error::new(
        ErrorKind::OutOfMemory,
        format!("cannot start a thread: {cause}"),
    )
}
