//! The plans of a kernel's recent launches.

use std::collections::VecDeque;
use std::sync::Arc;

use super::Launch;

const MOST_PLANS: usize = 32;

/// What was worked out for launches, by everything that it depends on. The newest is first.
pub(super) struct PlanCache<T>(VecDeque<(Box<[u64]>, Arc<T>)>);

impl<T> Default for PlanCache<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl Launch<'_> {
    fn plan_key(&self, aligned: bool) -> impl Iterator<Item = u64> {
        let parameters = self
            .instance
            .planner
            .relevant_parameters()
            .iter()
            .map(|id| self.words[id.index()]);
        let extent = self.grid.extent.iter().map(|&len| len as u64);
        extent
            .chain([self.grid.origin as u64, aligned.into()])
            .chain(parameters)
    }
}

impl<T> PlanCache<T> {
    pub(super) fn get(&self, launch: &Launch<'_>, aligned: bool) -> Option<Arc<T>> {
        let (_, plan) = self
            .0
            .iter()
            .find(|(key, _)| launch.plan_key(aligned).eq(key.iter().copied()))?;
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
