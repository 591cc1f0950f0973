//! Names that mean something else than they seem to.

use amp::prelude::*;

use crate::harness::everywhere;

#[derive(Clone, Copy, Debug, Element)]
enum Turn<T> {
    Left(T),
    Right(T),
    Back,
    Stay,
}

#[test]
fn variants_under_other_names() {
    use Option::Some as Just;
    use Turn::{Back as Stay, Left as Right, Right as Left, Stay as None};

    agree!(8, |i| {
        let turn = [Left(i), Right(i), Turn::Back, None][i % 4];
        let nested = match (Just(&turn), i < 4) {
            (Just(Left(k)), true) | (Just(Right(k)), false) => *k,
            (Just(whole @ (Stay | Left(_))), _) => 10 + matches!(whole, Turn::Back) as usize,
            (Just(None), _) => 20,
            _ => 30,
        };
        let mut first = 0;
        if let Left(k) = turn {
            first = k;
        }
        let second = 'found: {
            let Right(k) = turn else { break 'found 9 };
            k
        };
        (turn, nested, first, second)
    });
}

/// Rust prefers `std`'s methods to these, wherever they are called below.
#[expect(dead_code, reason = "they lose the lookup")]
trait Loses {
    fn sqrt(&self) -> f32 {
        0.0
    }

    fn len(&mut self) -> usize {
        0
    }
}

impl Loses for f32 {}
impl Loses for [u8] {}

#[test]
fn traits_that_lose_the_lookup_are_no_obstacle() {
    let bytes = vec![1_u8, 2, 3];
    agree!(3, |i| ((i as f32).sqrt(), bytes.len(), bytes[i..].len()));
}

#[restrict]
trait Placed {
    fn position(&self) -> usize;
}

#[restrict]
trait Targeted {
    fn target(&self) -> usize;
}

#[restrict]
impl<T: Placed> Targeted for T {
    fn target(&self) -> usize {
        self.position()
    }
}

#[derive(Clone, Copy, Element)]
struct Cell(usize);

#[restrict]
impl Placed for Cell {
    fn position(&self) -> usize {
        self.0
    }
}

impl Cell {
    /// Hides the blanket impl's method from everything but a device.
    fn target(&self) -> usize {
        CALLERS.lock().unwrap().push(std::thread::current().id());
        0
    }
}

static CALLERS: std::sync::Mutex<Vec<std::thread::ThreadId>> = std::sync::Mutex::new(Vec::new());

#[test]
fn a_hidden_method_cannot_make_host_threads_race() {
    const ITEMS: usize = 1 << 18;
    everywhere(|view| {
        if view.accelerator().kind() != amp::AcceleratorKind::Host {
            return Ok(());
        }
        let mut counts = vec![0_usize; ITEMS];
        parallel_for_each!(view, ITEMS, |i| counts[Cell(i).target()] += 1)?;
        let mut callers = CALLERS.lock().unwrap();
        callers.dedup();
        assert_eq!((counts[0], callers.len()), (ITEMS, 1));
        Ok(())
    });
}

/// Functions with the names of primitive types, of crates, and of the expansion's own variables.
mod namesakes {
    use amp::prelude::*;

    #[restrict]
    pub fn f16(x: u8) -> u8 {
        x / 2
    }

    #[restrict]
    pub fn u8(x: usize) -> u8 {
        u8::MAX - x as u8
    }

    #[restrict]
    fn core(x: u8) -> u8 {
        x % 50
    }

    #[restrict]
    fn half(x: u8) -> u8 {
        core(x) + 1
    }

    #[restrict]
    fn parameter(x: u8) -> u8 {
        std::cmp::min(x, 100)
    }

    #[test]
    fn functions_can_have_any_name() {
        #[restrict]
        fn f32(x: u8) -> f32 {
            f32::from(x)
        }

        agree!(4, |i| f32(f16(u8(i)) + half(parameter(u8(i)))));
    }
}

#[test]
fn such_functions_can_be_imported() {
    use namesakes::{f16 as halved, u8};

    agree!(4, |i| halved(u8(i)) + namesakes::f16(i as u8));
}

#[derive(Capture)]
struct Ledger<'a> {
    entries: &'a mut [u32],
}

#[restrict]
impl Ledger<'_> {
    fn passed(&self) -> u32 {
        self.receiver() + 1
    }

    fn receiver(&self) -> u32 {
        20
    }

    fn written(&mut self, i: usize) {
        self.entries[i] = self.passed();
    }
}

#[test]
fn methods_can_have_the_names_of_the_expansions_own() {
    everywhere(|view| {
        let entries = &mut [0; 2];
        let mut ledger = Ledger { entries };
        parallel_for_each!(view, 2, |i| ledger.written(i))?;
        assert_eq!(entries, &[21; 2]);
        Ok(())
    });
}
