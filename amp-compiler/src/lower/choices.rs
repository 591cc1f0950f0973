//! The ways in which a pattern with `|` can match. Rust tries an arm's guard on each in turn.

use amp_core::tree::{Pattern, PatternKind};

use super::patterns::children;
use super::{Flow, Lowerer};

/// The most ways in which an arm with a guard can match; each is a copy of the arm.
const MAX_CHOICES: usize = 1024;

/// One alternative of each of some `|` patterns, which are known by their addresses.
#[derive(Clone, Default)]
pub(super) struct Choices(Vec<(*const Pattern, usize)>);

/// Every way to pick among the alternatives in `pattern`, the leftmost `|` varying slowest.
fn choices(pattern: &Pattern) -> Option<Vec<Choices>> {
    let mut all = Vec::new();
    if let PatternKind::Or(alternatives) = &*pattern.kind {
        for (position, alternative) in alternatives.iter().enumerate() {
            for Choices(mut chosen) in choices(alternative)? {
                chosen.push((pattern, position));
                all.push(Choices(chosen));
            }
        }
        return Some(all).filter(|all| all.len() <= MAX_CHOICES);
    }
    all.push(Choices::default());
    for child in children(pattern) {
        let inner = choices(child).filter(|inner| all.len() * inner.len() <= MAX_CHOICES)?;
        let join = |a: &Choices, b: &Choices| Choices([&a.0[..], &b.0[..]].concat());
        all = (all.iter().flat_map(|a| inner.iter().map(|b| join(a, b)))).collect();
    }
    Some(all)
}

impl Lowerer {
    /// The ways in which `pattern` can match, in the order in which Rust tries a guard on them.
    pub(super) fn choices(&mut self, pattern: &Pattern) -> Flow<Vec<Choices>> {
        let message = || {
            format!(
                "this arm's guard would be tried for more than {MAX_CHOICES} alternatives; test some in the guard, with `matches!`"
            )
        };
        self.at(pattern.at, |this| {
            choices(pattern).ok_or_else(|| this.error(message()))
        })
    }

    /// Runs `lower` with each of the `choices` standing for its whole `|` pattern.
    pub(super) fn choosing<T>(
        &mut self,
        choices: &Choices,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.frame.choices = choices.clone();
        let result = lower(self);
        self.frame.choices = Choices::default();
        result
    }

    /// The alternatives of a `|` pattern that are to be tried.
    pub(super) fn chosen<'p>(
        &self,
        pattern: &Pattern,
        alternatives: &'p [Pattern],
    ) -> &'p [Pattern] {
        let mut choices = self.frame.choices.0.iter();
        match choices.find(|(choice, _)| std::ptr::eq(*choice, pattern)) {
            Some(&(_, position)) => &alternatives[position..=position],
            None => alternatives,
        }
    }
}
