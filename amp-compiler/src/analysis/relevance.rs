//! Which values the analysis follows. It takes all others as unknown, so a plan cannot depend on
//! them, and this choice affects only how much is proved.

use std::collections::HashMap;

use crate::ir::{
    self, Action, Address, Binary, Constant, Expression, Kernel, Operand, ParameterId, Scalar,
    ValueId, VariableId,
};

#[derive(Debug)]
pub(super) struct Relevance {
    values: Vec<bool>,
    variables: Vec<bool>,
    pub(super) parameters: Vec<ParameterId>,
    /// How many of those, the first, give tile memory its size.
    pub(super) sizing: usize,
    /// Whether what is known of each value is wanted afterwards.
    pub(super) keeps_findings: bool,
    /// The operands of those comparisons of floats that are the same for every item.
    pub(super) float_comparisons: HashMap<ValueId, [Uniform; 2]>,
}

/// An operand that is known at launch.
#[derive(Clone, Copy, Debug)]
pub(super) enum Uniform {
    Constant(Constant),
    Parameter(ParameterId),
}

impl Uniform {
    fn parameter(self) -> Option<ParameterId> {
        match self {
            Self::Constant(_) => None,
            Self::Parameter(id) => Some(id),
        }
    }
}

impl Relevance {
    fn of_types(kernel: &Kernel, is_followed: fn(Scalar) -> bool) -> Self {
        Self {
            values: kernel
                .values
                .iter()
                .map(|(_, value)| is_followed(value.ty))
                .collect(),
            variables: kernel
                .variables
                .iter()
                .map(|(_, variable)| is_followed(variable.ty))
                .collect(),
            parameters: Vec::new(),
            sizing: 0,
            keeps_findings: false,
            float_comparisons: HashMap::new(),
        }
    }

    pub(super) fn everything(kernel: &Kernel) -> Self {
        Self {
            keeps_findings: true,
            ..Self::of_types(kernel, |ty| !ty.is_float())
        }
    }

    /// Follows whatever an index or a check depends on, and the branches that say something of it.
    pub(super) fn of(kernel: &Kernel) -> Self {
        let mut search = Search {
            kernel,
            definitions: vec![None; kernel.values.len()],
            stored: vec![Vec::new(); kernel.variables.len()],
            found: Self::of_types(kernel, |_| false),
        };
        let (mut sizes, mut indices, mut conditions) = (Vec::new(), Vec::new(), Vec::new());
        for action in ir::actions(&kernel.body) {
            for value in action.results() {
                search.definitions[value.index()] = Some(action);
            }
            match *action {
                Action::Store(Address::Variable(variable, _), value) => {
                    search.stored[variable.index()].push(value);
                }
                Action::If { condition, .. } => conditions.push(condition),
                Action::Check(condition, _) => indices.push(condition),
                Action::Allocate(_, len) => sizes.push(len),
                Action::Lend { start, len, .. } => indices.extend([start, len]),
                _ => {}
            }
            if let Some(&Address::Buffer {
                element, offset, ..
            }) = action.address()
            {
                indices.extend([element, offset]);
            }
        }
        search.follow(sizes, |_| true);
        search.found.sizing = search.found.parameters.len();
        search.follow(indices, |_| true);
        let ties = search.ties();
        search.follow(conditions, |comparison| {
            ties[comparison.index()] == Tie::Related
        });
        search.found
    }

    pub(super) fn has_value(&self, value: ValueId) -> bool {
        self.values[value.index()]
    }

    pub(super) fn has_variable(&self, variable: VariableId) -> bool {
        self.variables[variable.index()]
    }
}

/// How a value stands to those that are followed. It has the greatest of its operands' ties.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tie {
    /// It is made of constants and other parameters.
    Unrelated,
    /// Comparing it bounds something that is followed.
    Related,
    /// It involves data, of which nothing is known.
    Obscured,
}

struct Search<'a> {
    kernel: &'a Kernel,
    definitions: Vec<Option<&'a Action>>,
    /// What is stored to each variable that has yet to be followed.
    stored: Vec<Vec<Operand>>,
    found: Relevance,
}

impl Search<'_> {
    fn follow(&mut self, mut operands: Vec<Operand>, wants_comparison: impl Fn(ValueId) -> bool) {
        while let Some(operand) = operands.pop() {
            let Operand::Value(value) = operand else {
                continue;
            };
            let definition = self.definitions[value.index()];
            let is_unwanted = matches!(definition, Some(Action::Let(_, Expression::Compare(..))))
                && !wants_comparison(value);
            if is_unwanted || self.kernel.values[value].ty.is_float() || self.found.has_value(value)
            {
                continue;
            }
            self.found.values[value.index()] = true;
            match definition {
                Some(&Action::Let(_, Expression::Parameter(id))) => self.found.parameters.push(id),
                Some(&Action::Let(_, Expression::Load(Address::Variable(variable, _)))) => {
                    self.found.variables[variable.index()] = true;
                    operands.append(&mut self.stored[variable.index()]);
                }
                Some(
                    Action::Let(_, Expression::Load(_)) | Action::Atomic(_) | Action::Meet(..),
                )
                | None => {}
                // Planning again when a bound changes costs less than blocking on `clamp`'s check.
                Some(&Action::Let(_, Expression::Compare(_, a, b)))
                    if self.kernel.type_of(a).is_float() =>
                {
                    if let (Some(a), Some(b)) = (self.uniform(a), self.uniform(b)) {
                        self.found
                            .parameters
                            .extend([a, b].into_iter().filter_map(Uniform::parameter));
                        self.found.float_comparisons.insert(value, [a, b]);
                    }
                }
                Some(action) => operands.extend(action.operands().into_iter().copied()),
            }
        }
    }

    fn uniform(&self, operand: Operand) -> Option<Uniform> {
        match operand {
            Operand::Constant(constant) => Some(Uniform::Constant(constant)),
            Operand::Value(value) => match *self.definitions[value.index()]? {
                Action::Let(_, Expression::Parameter(id)) => Some(Uniform::Parameter(id)),
                _ => None,
            },
        }
    }

    fn ties(&self) -> Vec<Tie> {
        let mut ties = vec![Tie::Obscured; self.kernel.values.len()];
        for statement in ir::statements(&self.kernel.body) {
            for &value in statement.action.results() {
                let tie_of = |operand: &Operand| match *operand {
                    Operand::Value(operand) => ties[operand.index()],
                    Operand::Constant(_) => Tie::Unrelated,
                };
                ties[value.index()] = match &statement.action {
                    _ if self.found.has_value(value) => Tie::Related,
                    _ if self.kernel.values[value].ty.is_float() => Tie::Obscured,
                    Action::Let(_, Expression::Coordinate(_)) => Tie::Related,
                    Action::Let(_, Expression::Load(Address::Variable(variable, _)))
                        if self.found.has_variable(*variable) =>
                    {
                        Tie::Related
                    }
                    Action::Let(_, Expression::Binary(Binary::Xor, ..))
                        if self.kernel.values[value].ty != Scalar::Bool =>
                    {
                        Tie::Obscured
                    }
                    Action::Let(_, Expression::Load(_)) => Tie::Obscured,
                    Action::Let(_, expression) => expression
                        .operands()
                        .into_iter()
                        .map(tie_of)
                        .max()
                        .unwrap_or(Tie::Unrelated),
                    _ => Tie::Obscured,
                };
            }
        }
        ties
    }
}
