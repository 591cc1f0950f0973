//! Loops, each walked once.
//!
//! A counter is its start plus a symbol for the turn. A variable that the loop changes is guessed
//! never to go below its first value, nor above. Each guess is tested at the end of the turn, and
//! if any is wrong the whole kernel is walked again without it.

use std::collections::HashSet;

use super::affine::{Affine, Symbol};
use super::facts::Facts;
use super::integer::Integer;
use super::interval::Interval;
use super::known::Known;
use super::state::State;
use super::walk::Walk;
use crate::ir::{Block, Counter, Label, Memory, VariableId};

/// After this many wrong walks, nothing more is guessed.
const MAX_RETRIES: usize = 3;

/// How many turns a loop is thought to have, if that is not known.
const USUAL_TURNS: i128 = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Side {
    Below,
    Above,
}

/// Which ways each loop's variables have been seen to move.
#[derive(Default)]
pub(super) struct Guesses {
    moves: HashSet<(Label, VariableId, Side)>,
    retries: usize,
    was_wrong: bool,
}

impl Guesses {
    /// Whether the last walk is void, and must be done again.
    pub(super) fn retry(&mut self) -> bool {
        self.retries += 1;
        std::mem::take(&mut self.was_wrong)
    }

    /// The range in which a variable that starts in `first` is guessed to stay.
    fn range(
        &self,
        label: Label,
        variable: VariableId,
        first: Interval,
        limits: Interval,
    ) -> Interval {
        let moves =
            |side| self.retries >= MAX_RETRIES || self.moves.contains(&(label, variable, side));
        Interval::new(
            if moves(Side::Below) {
                limits.low
            } else {
                first.low
            },
            if moves(Side::Above) {
                limits.high
            } else {
                first.high
            },
        )
    }

    fn test(&mut self, label: Label, variable: VariableId, guess: Interval, found: Interval) {
        for (side, moved) in [
            (Side::Below, found.low < guess.low),
            (Side::Above, found.high > guess.high),
        ] {
            if moved {
                self.moves.insert((label, variable, side));
                self.was_wrong = true;
            }
        }
    }
}

/// The turns of a loop with a counter.
struct Turns {
    /// Counts them from zero.
    symbol: Symbol,
    /// How many there are, if nothing leaves early.
    count: Interval,
}

impl Walk<'_> {
    pub(super) fn repeat(
        &mut self,
        label: Label,
        counter: Option<Counter>,
        body: &Block,
        position: usize,
        mut state: State,
    ) -> Option<State> {
        let span = self.analyser.outline.span(position);
        self.loops_end = self.loops_end.max(span.end);
        let mut guessed = Vec::new();
        state.variables.retain_mut(|(variable, known)| {
            if !self
                .analyser
                .outline
                .stores(Memory::Variable(*variable), span.clone())
            {
                return true;
            }
            let Some(first) = known.integer() else {
                return false;
            };
            let (ty, limits) = (first.ty, Interval::of(first.ty));
            let guess = self
                .guesses
                .range(label, *variable, first.range(&state.facts), limits);
            guessed.push((*variable, guess, limits));
            *known = Integer::within(guess, ty, &state.facts).into();
            true
        });

        let mut inside = state.clone();
        let turns = match counter.map(|counter| self.enter(counter, &mut inside.facts)) {
            Some(None) => return Some(state),
            turns => turns.flatten(),
        };
        if let Some((counter, turns)) = counter.zip(turns.as_ref()) {
            self.turns.insert(label, turns.symbol);
            if self.analyser.relevance.keeps_findings {
                self.find(counter.value, None, &inside.facts);
            }
        }
        let count = turns.as_ref().map_or(Interval::ALL, |turns| turns.count);
        let outer = self.repeats;
        self.repeats *= count.single().unwrap_or(count.high.min(USUAL_TURNS)) as f64;
        let end = self.block(body, position + 1, inside);
        self.repeats = outer;
        let end = State::either(end, self.continues.remove(&label));
        if let Some(end) = &end {
            for (variable, guess, limits) in guessed {
                let last = end.get(variable).and_then(Known::integer);
                let found = last.map_or(limits, |last| last.range(&end.facts));
                self.guesses.test(label, variable, guess, found);
            }
        }

        let run_out = turns.and_then(|Turns { symbol, count }| {
            if count.low > 0 {
                let each_turn = end?.stores;
                if let Some(count) = count.single() {
                    state.stores.add_loop(&each_turn, symbol, count);
                }
            }
            Some(state)
        });
        State::either(run_out, self.breaks.remove(&label))
    }

    /// Defines the counter and learns what holds in each turn, unless there are none.
    fn enter(&mut self, counter: Counter, facts: &mut Facts) -> Option<Turns> {
        let (start, end) = (
            self.integer(counter.start, facts),
            self.integer(counter.end, facts),
        );
        let (first, last) = (start.exact(facts), end.exact(facts).shifted(-1));
        let mut count = end.range(facts) - start.range(facts);
        if let Some(distance) = last.minus(&first) {
            count = count.narrowed(facts.range(&distance.shifted(1)));
        }
        let symbol = facts.symbol(Interval::between(0, count.high - 1)?);
        let value = match first.plus(1, &Affine::from(symbol)) {
            Some(value) => {
                if let Some(left) = last.minus(&value) {
                    facts.restrict(&left, Interval::at_least(0))?;
                }
                facts.restrict(&value, Interval::at_most(end.range(facts).high - 1))?;
                Integer::exactly(value, start.ty)
            }
            None => Integer::unknown(start.ty, facts),
        };
        self.values[counter.value.index()] = Some(value.into());
        Some(Turns { symbol, count })
    }
}
