//! The analysis of a kernel whose sizes are built in, for the passes that reshape it.
//!
//! It follows every integer, and takes the parameters that remain as unknown.

use std::collections::HashMap;
use std::ops::Range;

use amp_core::domain::Grid;

use super::affine::Symbol;
use super::facts::{Facts, Items};
use super::known::Known;
use super::relevance::Relevance;
use super::walk::Walk;
use super::{Access, Analyser, Interval};
use crate::Numbers;
use crate::ir::{self, Action, Binary, Expression, Kernel, Label, Operand, Scalar, ValueId};

/// What holds of an integer or `bool` wherever it is defined.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Finding {
    pub(crate) range: Interval,
    /// An operand that it always exceeds by this much, if it [`chooses`].
    pub(crate) follows: Option<(Operand, i128)>,
}

/// What holds of some of a launch's items.
#[derive(Debug)]
pub(crate) struct Survey {
    /// Those that may run, in order of position.
    pub(crate) accesses: Vec<Access>,
    /// The positions of the checks that may fail and the prints that may run, in order.
    pub(crate) reports: Vec<usize>,
    findings: Vec<Option<Finding>>,
    turns: HashMap<Label, Symbol>,
}

/// Whether an expression is one that clamps or wraps an index at the edges of a domain.
fn chooses(expression: &Expression) -> bool {
    use Binary::{And, Max, Min, Remainder, SaturatingAdd, SaturatingSubtract};
    matches!(
        expression,
        Expression::Select(..)
            | Expression::Binary(
                Min | Max | Remainder | And | SaturatingAdd | SaturatingSubtract,
                ..
            )
    )
}

impl Survey {
    /// `items` has the range of each coordinate, and `lens` the elements in the launch's buffers.
    pub(crate) fn of(kernel: &Kernel, items: &[Range<usize>], lens: &[usize]) -> Self {
        let analyser = Analyser::following(kernel.clone(), Relevance::everything(kernel));
        let tile_lens = kernel
            .buffers
            .iter()
            .filter_map(|(_, buffer)| Some(buffer.tile?.len));
        let lens = Vec::from_iter(lens.iter().copied().chain(tile_lens));
        let extent = Vec::from_iter(items.iter().map(|range| range.end));
        let inputs = Numbers {
            grid: Grid {
                origin: 0,
                extent: &extent,
            },
            words: &[],
            lens: &lens,
        };
        let ranges = items
            .iter()
            .map(|range| Interval::new(range.start as i128, range.end as i128 - 1));
        let (walk, _) = Walk::of(&analyser, inputs, &ranges.collect::<Items>());
        Self {
            accesses: walk.accesses,
            reports: walk.reports,
            findings: walk.findings,
            turns: walk.turns,
        }
    }

    /// Nothing is found of a float, or of a value that no item defines.
    pub(crate) fn finding(&self, value: ValueId) -> Option<Finding> {
        *self.findings.get(value.index())?
    }

    pub(crate) fn range(&self, operand: Operand) -> Option<Interval> {
        match operand {
            Operand::Value(value) => Some(self.finding(value)?.range),
            Operand::Constant(constant) => constant.to_integer().map(Interval::point),
        }
    }

    pub(crate) fn access_at(&self, position: usize) -> Option<&Access> {
        let found = self
            .accesses
            .binary_search_by_key(&position, |access| access.position);
        Some(&self.accesses[found.ok()?])
    }

    /// How far each turn of a loop with a counter moves an access.
    pub(crate) fn step(&self, access: &Access, label: Label) -> i64 {
        self.turns
            .get(&label)
            .map_or(0, |&turn| access.element.coefficient(turn))
    }

    /// Whether an access depends only on the first `rank` coordinates and the turn of one loop.
    pub(crate) fn is_regular(&self, access: &Access, rank: usize, label: Label) -> bool {
        let mut symbols = access.element.terms.iter().map(|term| term.0);
        symbols.all(|symbol| symbol.0 < rank || Some(&symbol) == self.turns.get(&label))
    }

    /// How many tests and choices of the kernel can still go either way.
    pub(crate) fn open_questions(&self, kernel: &Kernel) -> usize {
        let is_open = |statement: &&ir::Statement| match statement.action {
            Action::Let(value, ref expression) => self.finding(value).is_some_and(|finding| {
                let is_question = kernel.values[value].ty == Scalar::Bool || chooses(expression);
                is_question && finding.range.single().is_none() && finding.follows.is_none()
            }),
            _ => false,
        };
        self.reports.len() + ir::statements(&kernel.body).filter(is_open).count()
    }
}

impl Walk<'_> {
    /// Notes what is known of a value that has just been defined.
    pub(super) fn find(&mut self, value: ValueId, expression: Option<&Expression>, facts: &Facts) {
        let ty = self.kernel.values[value].ty;
        let integer = self.integer(value.into(), facts);
        let distance = |&operand: &Operand| match self.known(operand, facts) {
            Known::Integer(other) if other.ty == ty && operand.constant().is_none() => Some((
                operand,
                integer
                    .exact(facts)
                    .minus(&other.exact(facts))?
                    .as_constant()?,
            )),
            _ => None,
        };
        let choice = expression.filter(|expression| ty != Scalar::Bool && chooses(expression));
        let follows = choice.and_then(|choice| choice.operands().into_iter().find_map(distance));
        self.findings[value.index()] = Some(Finding {
            range: integer.range(facts),
            follows,
        });
    }
}
