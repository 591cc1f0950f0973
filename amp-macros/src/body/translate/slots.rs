//! Where slots are declared.
//!
//! rustc looks again at every type that is still unknown each time that it checks an expression.
//! Were all the slots declared before the shadow, the time would grow with the square of a body's
//! length. So those of some consecutive statements are declared just before them, and are carried
//! out together in one slot, a *bundle*.

use std::collections::BTreeSet;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

/// Statements get a bundle once they have this many slots. Most kernels never do.
const LEAST_IN_BUNDLE: usize = 96;

#[derive(Default)]
pub struct Slots {
    made: usize,
    /// Those that are in no bundle yet, oldest first.
    loose: Vec<Ident>,
    /// Those that cannot be in one, and the bundles.
    outermost: BTreeSet<Ident>,
    /// For each bundle, a statement that declares its members.
    openings: Vec<TokenStream>,
}

/// Separates the slots made so far from later ones.
#[derive(Clone, Copy)]
pub struct Mark(usize);

impl Slots {
    pub fn made(&self) -> usize {
        self.made
    }

    fn name(&mut self) -> Ident {
        self.made += 1;
        format_ident!("__amp_{}", self.made - 1)
    }

    pub fn add(&mut self) -> Ident {
        let slot = self.name();
        self.loose.push(slot.clone());
        slot
    }

    /// Keeps a slot out of bundles, so that it can be named outside the shadow and the facts.
    pub fn share(&mut self, slot: &Ident) {
        self.outermost.insert(slot.clone());
    }

    pub fn mark(&self) -> Mark {
        Mark(self.loose.len())
    }

    /// Bundles the slots since `mark` if they are enough, and gives the statement that declares them.
    pub fn bundle(&mut self, Mark(start): Mark) -> Option<TokenStream> {
        if self.loose.len() - start < LEAST_IN_BUNDLE {
            return None;
        }
        let (bundle, mut members) = (self.name(), self.loose.split_off(start));
        members.retain(|member| !self.outermost.contains(member));
        let blanks = members.iter().map(|_| quote!(__amp::Slot::NEW));
        let opening = quote!(let (#(#members,)*) = __amp::see::value(#bundle, (#(#blanks,)*)););
        self.outermost.insert(bundle);
        self.openings.push(opening.clone());
        Some(opening)
    }

    /// The statements that go before the shadow, and those that go before the facts.
    pub fn declarations(self) -> [TokenStream; 2] {
        let loose = self
            .loose
            .iter()
            .filter(|slot| !self.outermost.contains(slot));
        let all = loose.chain(&self.outermost);
        [
            quote!(#(let #all = __amp::Slot::NEW;)*),
            self.openings.into_iter().collect(),
        ]
    }
}
