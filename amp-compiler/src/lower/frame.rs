//! The function whose body is being lowered, and the names in scope there.

use std::rc::Rc;
use std::sync::Arc;

use amp_core::description::{Fact, Function, Meaning};
use amp_core::tree::{FactId, Position, Symbol, Tree};

use super::choices::Choices;
use super::flow::Exit;
use super::value::Place;
use super::{Flow, LowerError, Lowerer, Stop};
use crate::ir::{Location, Scalar};

/// The most expressions in a kernel, and the most IR values; drivers give up long before.
const MAX_OPERATIONS: usize = 1_000_000;

/// A closure or marked function, decoded.
#[derive(Debug)]
pub(super) struct Unit {
    pub tree: Tree,
    pub overflow_checks: bool,
    facts: Vec<Fact>,
    files: Vec<Arc<str>>,
}

impl Unit {
    pub fn new(function: &Function) -> Rc<Self> {
        let tree = Tree::decode(function.tree);
        let files = tree.files.iter().map(|file| file.as_str().into()).collect();
        Rc::new(Self {
            tree,
            overflow_checks: function.overflow_checks,
            facts: function.facts.clone(),
            files,
        })
    }

    /// Whether the host may find other values in it than were described.
    pub fn is_doubted(&self) -> bool {
        self.facts
            .iter()
            .any(|fact| matches!(fact, Fact::Doubt(true)))
    }

    pub fn start(&self) -> Location {
        self.location(self.tree.at)
    }

    pub fn number_fact(&self, fact: FactId) -> usize {
        let (Fact::Length(number) | Fact::Depth(number) | Fact::Variant(number)) =
            self.facts[fact.0]
        else {
            unreachable!("the macro asked for a number")
        };
        number
    }

    pub fn location(&self, Position { file, line, column }: Position) -> Location {
        Location {
            file: Arc::clone(&self.files[file]),
            line,
            column,
        }
    }
}

/// A loop or labelled block that encloses the expression at hand.
pub(super) struct Target {
    pub label: Option<Symbol>,
    pub exit: Exit,
    pub is_loop: bool,
}

pub(super) struct Frame {
    pub unit: Rc<Unit>,
    pub captures: Rc<[Place]>,
    /// Later entries shadow earlier ones.
    pub scope: Vec<(Symbol, Place)>,
    pub targets: Vec<Target>,
    /// Where `return` goes.
    pub exit: Option<Exit>,
    /// Where it is called, if it has `#[track_caller]`.
    pub caller: Option<Location>,
    /// The alternatives that the pattern at hand is narrowed to.
    pub choices: Choices,
}

impl Frame {
    pub fn new(unit: Rc<Unit>, captures: Rc<[Place]>) -> Self {
        Self {
            unit,
            captures,
            scope: Vec::new(),
            targets: Vec::new(),
            exit: None,
            caller: None,
            choices: Choices::default(),
        }
    }

    pub fn lookup(&self, symbol: Symbol) -> Option<&Place> {
        self.scope
            .iter()
            .rfind(|(known, _)| *known == symbol)
            .map(|(_, place)| place)
    }
}

impl Lowerer {
    /// Counts an expression. One that makes no value counts too, since it takes time all the same.
    pub(super) fn count_expression(&mut self) -> Flow<()> {
        self.expressions += 1;
        let kernel = self.builder.kernel.borrow();
        if self.expressions.max(kernel.values.len()) <= MAX_OPERATIONS {
            return Ok(());
        }
        Err(Stop::Error(LowerError {
            message: format!(
                "the kernel has more than {MAX_OPERATIONS} operations once its calls are written \
                 out; split it, or make repeated calls in a loop"
            ),
            location: kernel.location.clone(),
        }))
    }

    /// Attributes what `lower` emits to a position in the current function.
    pub(super) fn at<T>(
        &mut self,
        position: Position,
        lower: impl FnOnce(&mut Self) -> Flow<T>,
    ) -> Flow<T> {
        let location = self.frame.caller.clone();
        let location = location.unwrap_or_else(|| self.frame.unit.location(position));
        let outer = self.location.replace(location);
        let result = lower(self);
        self.location.replace(outer);
        result
    }

    /// Forgets the names that `lower` binds.
    pub(super) fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let (names, targets) = (self.frame.scope.len(), self.frame.targets.len());
        let result = lower(self);
        self.frame.scope.truncate(names);
        self.frame.targets.truncate(targets);
        result
    }

    pub(super) fn fact(&self, fact: FactId) -> Fact {
        self.frame.unit.facts[fact.0].clone()
    }

    pub(super) fn scalar_fact(&self, fact: FactId) -> Scalar {
        let Fact::Scalar(ty) = self.fact(fact) else {
            unreachable!("the macro asked for a type")
        };
        ty
    }

    pub(super) fn number_fact(&self, fact: FactId) -> usize {
        self.frame.unit.number_fact(fact)
    }

    pub(super) fn meaning(&self, fact: FactId) -> Meaning {
        let (Fact::Meaning(meaning) | Fact::Inline(meaning) | Fact::Presumed(meaning)) =
            self.fact(fact)
        else {
            unreachable!("the macro asked for a meaning")
        };
        meaning
    }
}
