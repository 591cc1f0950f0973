//! Arrays, views, transfers and errors, on every accelerator that is found.
//!
//! Each case is listed once for each accelerator that it applies to, so a case that could not run
//! is absent and not passed. `AMP_TEST_REQUIRE` lists name parts of accelerators that must be there.

mod accelerators;
mod arrays;
mod coherence;
mod completion;
mod conversions;
mod copies;
mod errors;
mod groups;
mod host;
mod shapes;
mod soak;
mod soundness;
mod streaming;
mod textures;
mod threads;
mod traffic;
mod views;

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use amp::{Accelerator, AcceleratorKind, AcceleratorView};
use libtest_mimic::{Arguments, Trial};

/// A test, which gets a queue of its own.
type Case = (&'static str, fn(&AcceleratorView) -> amp::Result<()>);

/// Lists a module's tests as `CASES`.
macro_rules! cases {
    ($($name:ident),* $(,)?) => {
        pub const CASES: &[crate::Case] = &[$((concat!(module_path!(), "::", stringify!($name)), $name)),*];
    };
}
use cases;

fn trial((name, case): Case, accelerator: Accelerator) -> Trial {
    let name = format!(
        "{} on {}",
        name.trim_start_matches("runtime::"),
        accelerator.description()
    );
    Trial::test(name, move || Ok(case(&accelerator.create_view())?))
}

fn main() {
    if std::env::var_os(streaming::IS_CHILD).is_some() {
        libtest_mimic::run(&Arguments::from_args(), streaming::trials()).exit();
    }
    let environment = Vec::from_iter(std::env::vars_os());
    #[expect(unsafe_code)]
    // SAFETY: there is no other thread yet.
    unsafe {
        // Oclgrind takes minutes to look for races in large buffers. It still checks each address.
        std::env::remove_var("OCLGRIND_DATA_RACES");
        // PoCL then compiles each kernel once. The suites about kernels leave it as users have it.
        std::env::set_var("POCL_WORK_GROUP_SPECIALIZATION", "0");
    }
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !EXPECTS_PANIC.get() {
            print(info)
        }
    }));
    let mut trials = Vec::from_iter(streaming::parent(environment));
    for accelerator in Accelerator::all() {
        let everywhere = [
            arrays::CASES,
            views::CASES,
            errors::CASES,
            threads::CASES,
            coherence::CASES,
            shapes::CASES,
            textures::CASES,
            conversions::CASES,
            copies::CASES,
            completion::CASES,
            soundness::CASES,
        ];
        let special = match accelerator.kind() {
            AcceleratorKind::Host => [host::CASES, accelerators::CASES].concat(),
            _ => traffic::CASES.to_vec(),
        };
        let can_pair = accelerator != Accelerator::reference()
            && groups::others(&accelerator.default_view()).count() > 0;
        let soaks = soak::CASES
            .iter()
            .copied()
            .filter(|_| !accelerator.is_debug());
        let in_groups = groups::CASES.iter().copied().filter(|_| can_pair);
        let cases = everywhere
            .concat()
            .into_iter()
            .chain(special)
            .chain(in_groups)
            .chain(soaks);
        trials.extend(cases.map(|case| trial(case, accelerator)));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

/// `on`, and the default view of every accelerator.
fn queues(on: &AcceleratorView) -> Vec<AcceleratorView> {
    let others = Accelerator::all()
        .into_iter()
        .map(|accelerator| accelerator.default_view());
    others.chain([on.clone()]).collect()
}

/// `0, 1, 2, ..`
fn ramp(len: usize) -> Vec<u32> {
    (0..).take(len).collect()
}

thread_local! {
    static EXPECTS_PANIC: Cell<bool> = const { Cell::new(false) };
}

/// The message of the panic that `work` must raise.
fn panic_of<T>(work: impl FnOnce() -> T) -> String {
    EXPECTS_PANIC.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    EXPECTS_PANIC.set(false);
    *outcome
        .err()
        .expect("it should panic")
        .downcast()
        .expect("a formatted message")
}
