//! The plans of a kernel's recent launches.

use std::collections::VecDeque;
use std::sync::Arc;

use amp_compiler::{Plan, Target};
use smallvec::SmallVec;

use super::Launch;
use super::captures::Captured;

const MOST_PLANS: usize = 32;

/// What was worked out for launches, by everything that it depends on. The newest is first.
pub(super) struct PlanCache<T>(VecDeque<(Box<[u64]>, Arc<T>)>);

impl<T> Default for PlanCache<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl Launch<'_> {
    fn buffer_lens(&self) -> impl Iterator<Item = usize> {
        self.buffers
            .iter()
            .map(|binding| Captured::of(binding).len())
    }

    pub(super) fn plan(&self, target: Option<&Target>) -> Plan {
        let lens: Vec<_> = self.buffer_lens().collect();
        self.instance
            .planner
            .plan(self.grid, self.words, &lens, target)
    }

    fn plan_key(&self, aligned: bool) -> impl Iterator<Item = u64> {
        let parameters = self
            .instance
            .planner
            .relevant_parameters()
            .iter()
            .map(|id| self.words[id.index()]);
        let lens = self.grid.extent.iter().copied().chain(self.buffer_lens());
        lens.map(|len| len as u64)
            .chain([self.grid.origin as u64, aligned.into()])
            .chain(parameters)
    }
}

impl<T> PlanCache<T> {
    pub(super) fn get(&self, launch: &Launch<'_>, aligned: bool) -> Option<Arc<T>> {
        let mut wanted = SmallVec::<[u64; 32]>::new();
        launch.plan_key(aligned).for_each(|word| wanted.push(word));
        let (_, plan) = self.0.iter().find(|(key, _)| **key == *wanted)?;
        Some(Arc::clone(plan))
    }

    pub(super) fn insert(&mut self, launch: &Launch<'_>, aligned: bool, plan: T) -> Arc<T> {
        let plan = Arc::new(plan);
        self.0.truncate(MOST_PLANS - 1);
        self.0
            .push_front((launch.plan_key(aligned).collect(), Arc::clone(&plan)));
        plan
    }
}
