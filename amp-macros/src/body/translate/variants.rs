//! Asks rustc which variant a bare name means. An import may have given it another's name.

use amp_core::tree::{FactId, VariantKey};
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Pat, Path, PathArguments};

use super::{Probe, Translator, last_name};
use crate::body::spans::take;
use crate::body::symbols::Refutability::Refutable;
use crate::body::symbols::{binds, is_capitalised};

/// Whether a path alone is taken for a variant. Anything in capitals is compared by value, which
/// is right for a constant and a variant alike.
pub fn is_unit_variant(path: &Path) -> bool {
    let name = last_name(path);
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}

/// Whether the path does not go through a type.
fn is_bare(path: &Path) -> bool {
    let owner = path.segments.iter().nth_back(1);
    owner.is_none_or(|owner| !is_capitalised(&owner.ident))
}

/// The bare name of a struct or variant that `pattern` starts with.
fn bare_path(pattern: &Pat) -> Option<Path> {
    match pattern {
        Pat::Ident(name) if !binds(name, Refutable) => {
            Some(name.ident.clone().into()).filter(is_unit_variant)
        }
        Pat::Path(path) => Some(path.path.clone()).filter(is_unit_variant),
        Pat::TupleStruct(tuple) => Some(tuple.path.clone()),
        Pat::Struct(record) => Some(record.path.clone()),
        _ => None,
    }
    .filter(is_bare)
}

/// The bare names in `pattern`, outermost and leftmost first.
pub fn bare_paths(pattern: &mut Pat) -> Vec<Path> {
    struct Collect(Vec<Path>);

    impl VisitMut for Collect {
        fn visit_pat_mut(&mut self, pattern: &mut Pat) {
            self.0.extend(bare_path(pattern));
            visit_mut::visit_pat_mut(self, pattern);
        }
    }

    let mut found = Collect(Vec::new());
    found.visit_pat_mut(pattern);
    found.0
}

/// Prunes a pattern to the way to one of its bare names, at which it binds `__amp_variant`.
struct Isolate {
    /// How many bare names come before that one, until it is found.
    before: Option<usize>,
}

impl VisitMut for Isolate {
    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        let path = bare_path(pattern);
        if let (Some(path), Some(0)) = (&path, self.before) {
            *pattern = Pat::Verbatim(quote!(__amp_variant @ #path { .. }));
            self.before = None;
            return;
        }
        self.before = self.before.map(|count| count - usize::from(path.is_some()));
        match pattern {
            Pat::Or(choice) => {
                let count = choice.cases.len();
                let mut cases = std::mem::take(&mut choice.cases).into_iter().enumerate();
                let kept = cases.find_map(|(position, mut case)| {
                    self.visit_pat_mut(&mut case);
                    (self.before.is_none() || position + 1 == count).then_some(case)
                });
                *pattern = Pat::Verbatim(quote!(#kept));
            }
            Pat::Type(typed) => {
                *pattern = (*typed.pat).clone();
                self.visit_pat_mut(pattern);
            }
            _ => visit_mut::visit_pat_mut(self, pattern),
        }
    }

    fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
        field.colon_token.get_or_insert_default();
        self.visit_pat_mut(&mut field.pat);
    }
}

impl Translator<'_> {
    /// The fact of which variant `path` is, and a statement that ties it to the slot `owner`.
    fn ask_variant(&mut self, path: &Path, owner: &TokenStream) -> (FactId, TokenStream) {
        let Probe { slot, fact } = self.probe("variant", path.span());
        // The samples have type arguments of their own.
        let mut path = path.clone();
        for segment in &mut path.segments {
            segment.arguments = PathArguments::None;
        }
        let tie = quote_spanned! {slot.span().located_at(path.span())=>
            __amp::see::variant(#slot, #owner, |__amp_sample| {
                if let #path { .. } = __amp_sample { true } else { false }
            });
        };
        (fact, tie)
    }

    /// Asks about the bare names in `patterns`, which are about to be translated in this order.
    pub(super) fn ask_variants<'p>(
        &mut self,
        scrutinee: &mut Expr,
        patterns: impl IntoIterator<Item = &'p mut Pat>,
    ) -> Vec<Vec<FactId>> {
        let (mut facts, mut ties) = (Vec::new(), Vec::new());
        for pattern in patterns {
            let asked = bare_paths(pattern).into_iter().enumerate();
            let asked = asked.map(|(before, path)| {
                let (fact, tie) = self.ask_variant(&path, &quote!(__amp_variant.__glue_variants()));
                let (mut way, before) = (pattern.clone(), Some(before));
                Isolate { before }.visit_pat_mut(&mut way);
                ties.push(quote!(if let #way = *__amp_place { #tie }));
                fact
            });
            facts.push(asked.collect());
        }
        if !ties.is_empty() {
            let place = take(scrutinee);
            *scrutinee =
                Expr::Verbatim(quote!((*{ let __amp_place = &(#place); #(#ties)* __amp_place })));
        }
        facts
    }

    /// The variant that `path` means in a pattern.
    pub(super) fn matched_variant(&mut self, path: &Path) -> VariantKey {
        match is_bare(path).then(|| self.variants.pop_front()).flatten() {
            Some(fact) => VariantKey::Inferred(fact),
            None => VariantKey::Named(last_name(path)),
        }
    }

    /// The variant that `path` means in a constructor, whose type is in `slot`.
    pub(super) fn constructed_variant(&mut self, path: &Path, slot: &Ident) -> VariantKey {
        if !is_bare(path) {
            return VariantKey::Named(last_name(path));
        }
        let (fact, tie) = self.ask_variant(path, &quote!(#slot));
        self.hoisted.push(tie);
        VariantKey::Inferred(fact)
    }
}
