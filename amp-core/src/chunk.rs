//! What one thread of a launch on `host` is given to do.
#![expect(unsafe_code, reason = "carries proofs that host code relies on")]

use std::cell::Cell;
use std::ops::Range;
use std::ptr::NonNull;

/// Consecutive items for one host thread to run.
#[derive(Debug)]
pub struct Chunk<'a> {
    pub(crate) items: Range<usize>,
    pub(crate) reached: Cell<usize>,
    instructions: Option<Instructions>,
    copies: &'a [OwnCopy],
}

/// How a compiled copy of a closure treats the subscripts of captured containers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// It checks them.
    Checked,
    /// It trusts them.
    Proved,
}

/// A thread's own copy of a container, which takes that thread's atomic changes.
#[derive(Clone, Copy, Debug)]
pub struct OwnCopy {
    /// The container's first element.
    pub original: NonNull<u8>,
    /// The copy's.
    pub copy: NonNull<u8>,
}

impl<'a> Chunk<'a> {
    /// The items with these numbers, which must lie in the grid.
    #[inline]
    pub fn new(items: Range<usize>) -> Self {
        // SAFETY: it claims nothing.
        unsafe { Self::with(items, None, &[]) }
    }

    /// The same with what has been proved about the launch.
    ///
    /// # Safety
    ///
    /// With `instructions`, no subscript may be out of bounds. Each copy must be as long as its
    /// container and this thread's alone, and the closure must use the container only through atomics.
    #[inline]
    pub unsafe fn with(
        items: Range<usize>,
        instructions: Option<Instructions>,
        copies: &'a [OwnCopy],
    ) -> Self {
        Self {
            reached: Cell::new(items.start),
            items,
            instructions,
            copies,
        }
    }

    /// After a panic, the number of the item that was running.
    #[inline]
    pub fn reached(&self) -> usize {
        self.reached.get()
    }

    /// Runs it on the fastest copy of `closure` that it allows. The copies are compiled here, so the
    /// closure should always be inlined.
    #[inline(always)]
    pub fn run(&self, closure: &impl Fn(&Self, Mode)) {
        match self.instructions {
            // SAFETY: only `Instructions::all` makes a value, and it has asked the processor.
            #[cfg(target_arch = "x86_64")]
            Some(Instructions(Set::Avx512)) => unsafe { with_avx512(closure, self) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Some(Instructions(Set::Avx2)) => unsafe { with_avx2(closure, self) },
            #[cfg(not(target_arch = "x86_64"))]
            Some(Instructions(Set::Default)) => closure(self, Mode::Proved),
            None => closure(self, Mode::Checked),
        }
    }

    /// This thread's copy of the container that starts at `first`, if it has one.
    #[inline]
    pub(crate) fn own_copy<T>(&self, first: NonNull<T>) -> Option<NonNull<T>> {
        let own = self
            .copies
            .iter()
            .find(|own| own.original == first.cast())?;
        Some(own.copy.cast())
    }
}

/// A set of instructions that this processor has, and for which closures are compiled with no checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instructions(Set);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Set {
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(not(target_arch = "x86_64"))]
    Default,
}

#[cfg(target_arch = "x86_64")]
macro_rules! sets {
    ($($Set:ident in $function:ident: [$($feature:tt)*];)*) => {
        impl Instructions {
            /// Each that the processor has, the widest first.
            pub fn all() -> impl Iterator<Item = Self> {
                [$(($(is_x86_feature_detected!($feature))&&*).then_some(Self(Set::$Set))),*].into_iter().flatten()
            }
        }

        $(
            $(#[target_feature(enable = $feature)])*
            fn $function<'a>(closure: &impl Fn(&Chunk<'a>, Mode), chunk: &Chunk<'a>) {
                closure(chunk, Mode::Proved);
            }
        )*
    };
}

#[cfg(target_arch = "x86_64")]
sets! {
    Avx512 in with_avx512: ["avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl" "bmi1" "bmi2" "lzcnt" "popcnt"];
    Avx2 in with_avx2: ["avx2" "bmi1" "bmi2" "f16c" "fma" "lzcnt" "popcnt"];
}

#[cfg(not(target_arch = "x86_64"))]
impl Instructions {
    /// Each that the processor has, the widest first.
    pub fn all() -> impl Iterator<Item = Self> {
        [Self(Set::Default)].into_iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_set_of_instructions_runs_its_own_copy() {
        for instructions in Instructions::all().map(Some).chain([None]) {
            let seen = Cell::new(None);
            // SAFETY: the closure has no subscripts.
            let chunk = unsafe { Chunk::with(0..1, instructions, &[]) };
            chunk.run(&|_, mode| seen.set(Some(mode)));
            assert_eq!(
                seen.get(),
                Some(instructions.map_or(Mode::Checked, |_| Mode::Proved))
            );
        }
    }
}
