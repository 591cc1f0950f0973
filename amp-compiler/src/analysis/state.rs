//! All that is known on one path through a kernel.

use std::rc::Rc;

use super::condition::Condition;
use super::coverage::Stores;
use super::facts::Facts;
use super::integer::Integer;
use crate::ir::VariableId;

/// The variables set longest ago are forgotten beyond this many.
const MAX_VARIABLES: usize = 32;

/// What is known of an integer or a `bool`. Nothing is known of floats.
#[derive(Clone, Debug)]
pub(super) enum Known {
    Integer(Rc<Integer>),
    Condition(Rc<Condition>),
}

impl From<Integer> for Known {
    fn from(integer: Integer) -> Self {
        Self::Integer(Rc::new(integer))
    }
}

impl Known {
    /// A value that is `a` where the first facts hold, and `b` where the second do.
    pub(super) fn either((a, here): (&Self, &Facts), (b, there): (&Self, &Facts)) -> Option<Self> {
        Some(match (a, b) {
            (Self::Integer(x), Self::Integer(y)) if x == y => a.clone(),
            (Self::Condition(x), Self::Condition(y)) if Rc::ptr_eq(x, y) => a.clone(),
            (Self::Integer(x), Self::Integer(y)) => {
                Integer::within(x.range(here).hull(y.range(there)), x.ty, here).into()
            }
            (Self::Condition(x), Self::Condition(y)) => {
                let case = |truth| {
                    Facts::either(
                        x.assume(truth, here.clone()),
                        y.assume(truth, there.clone()),
                    )
                };
                Self::Condition(Rc::new(Condition::Cases([false, true].map(case))))
            }
            _ => return None,
        })
    }
}

#[derive(Clone, Debug)]
pub(super) struct State {
    pub(super) facts: Facts,
    /// Oldest first.
    pub(super) variables: Vec<(VariableId, Known)>,
    pub(super) stores: Stores,
}

impl State {
    pub(super) fn new(facts: Facts) -> Self {
        Self {
            facts,
            variables: Vec::new(),
            stores: Stores::default(),
        }
    }

    pub(super) fn get(&self, variable: VariableId) -> Option<&Known> {
        let entry = self.variables.iter().find(|entry| entry.0 == variable);
        entry.map(|entry| &entry.1)
    }

    pub(super) fn set(&mut self, variable: VariableId, known: Known) {
        self.variables.retain(|entry| entry.0 != variable);
        if self.variables.len() == MAX_VARIABLES {
            self.variables.remove(0);
        }
        self.variables.push((variable, known));
    }

    /// The state on the paths where `condition` has the given truth, if there are any.
    pub(super) fn assume(self, condition: &Condition, truth: bool) -> Option<Self> {
        let facts = condition.assume(truth, self.facts)?;
        Some(Self { facts, ..self })
    }

    /// What is known where two paths meet.
    pub(super) fn either(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        a.into_iter().chain(b).reduce(|a, b| {
            let variables = a.variables.iter().filter_map(|(variable, known)| {
                let known = Known::either((known, &a.facts), (b.get(*variable)?, &b.facts))?;
                Some((*variable, known))
            });
            Self {
                variables: variables.collect(),
                stores: a.stores.common(&b.stores),
                facts: a.facts.common(&b.facts),
            }
        })
    }
}
