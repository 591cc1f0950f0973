//! The plans of a kernel's recent launches.

use std::collections::VecDeque;
use std::sync::Arc;

use amp_compiler::{Numbers, Plan, Target};
use smallvec::SmallVec;

use super::Launch;
use super::captures::{Captured, window_of};
use super::site::refusal;
use crate::error::{ErrorKind, Result, Stage};

const MOST_PLANS: usize = 32;

type Key = SmallVec<[u64; 32]>;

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

    pub(super) fn with_numbers<T>(&self, work: impl FnOnce(Numbers<'_>) -> T) -> T {
        let lens: Vec<_> = self.buffer_lens().collect();
        work(Numbers {
            grid: self.grid,
            words: self.words,
            lens: &lens,
        })
    }

    pub(super) fn plan(&self, target: Option<&Target>) -> Result<Plan> {
        let plan = self.with_numbers(|numbers| self.instance.planner.plan(numbers, target));
        let mut plan = plan.map_err(|error| refusal(ErrorKind::Untranslatable, error))?;
        let race = self.with_numbers(|numbers| self.instance.planner.proven_race(numbers, &plan));
        if let Some(race) = race {
            return Err(self.race_error(&race, Stage::Analysing));
        }
        self.spare_overwritten_sections(&mut plan);
        Ok(plan)
    }

    /// A plan knows only ranges, and no kernel overwrites all of a range with gaps between its
    /// rows. So such sections are planned again as if they had none.
    fn spare_overwritten_sections(&self, plan: &mut Plan) {
        let (mut words, mut sizes) = (self.words.to_vec(), Vec::new());
        for (index, (binding, used)) in self.buffers.iter().zip(&plan.buffers).enumerate() {
            let has_gaps = window_of(binding).is_some_and(|window| !window.region.is_contiguous());
            if has_gaps && used.needs_contents && !used.written.is_empty() {
                let (start, rank) = (binding.shape_at.0 as usize, binding.shape_at.1 as usize);
                let mut size = 1;
                for k in (1..=rank).rev() {
                    words[start + rank + k] = size;
                    size *= words[start + k];
                }
                words[start] = 0;
                sizes.push((index, size as usize));
            }
        }
        if sizes.is_empty() {
            return;
        }
        let dense = self.with_numbers(|numbers| {
            self.instance.planner.plan(
                Numbers {
                    words: &words,
                    ..numbers
                },
                None,
            )
        });
        for (index, size) in sizes {
            let is_overwritten = |dense: &Plan| {
                !dense.buffers[index].needs_contents && dense.buffers[index].written == (0..size)
            };
            plan.buffers[index].needs_contents = !dense.as_ref().is_ok_and(is_overwritten);
        }
    }

    /// Everything that a plan depends on.
    fn plan_key(&self, aligned: bool, key: &mut Key) {
        key.extend_from_slice(&[self.grid.origin as u64, aligned.into()]);
        self.grid
            .extent
            .iter()
            .for_each(|&len| key.push(len as u64));
        for captured in self.buffers.iter().map(Captured::of) {
            key.push(captured.len() as u64);
            // It decides whether the device has an image for it.
            if let Captured::Window(window) = captured
                && let Some(mirror) = &window.mirror
            {
                key.extend(mirror.shape.size.map(|len| len as u64));
            }
        }
        self.instance
            .planner
            .relevant_parameters()
            .iter()
            .for_each(|id| key.push(self.words[id.index()]));
    }
}

impl<T> PlanCache<T> {
    pub(super) fn get(&self, launch: &Launch<'_>, aligned: bool) -> Option<Arc<T>> {
        let mut wanted = Key::new();
        launch.plan_key(aligned, &mut wanted);
        let (_, plan) = self.0.iter().find(|(key, _)| **key == *wanted)?;
        Some(Arc::clone(plan))
    }

    pub(super) fn insert(&mut self, launch: &Launch<'_>, aligned: bool, plan: T) -> Arc<T> {
        let (mut key, plan) = (Key::new(), Arc::new(plan));
        launch.plan_key(aligned, &mut key);
        self.0.truncate(MOST_PLANS - 1);
        self.0
            .push_front((key.into_boxed_slice(), Arc::clone(&plan)));
        plan
    }
}
