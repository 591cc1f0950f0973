//! Finds and builds the kernels that stand for a chain of launches.

use std::ops::Range;
use std::sync::{Arc, mpsc};
use std::thread;

use amp_compiler::{Numbers, Plan, Program};
use amp_core::domain::Grid;

use super::chain::Link;
use super::programs::Prepared;
use crate::build::{Loaded, Order, target_of};
use crate::opencl::Device;
use crate::settings::{self, Tuning};

/// Of those that start with one kernel. Chains that never recur are forgotten; chains that have
/// been built are not, so a program that keeps changing them stops being fused.
const MOST_CANDIDATES: usize = 16;
const MOST_RECIPES: usize = 16;

/// A chain without its buffers.
pub(super) struct Outline {
    pub(super) links: Vec<Link>,
    pub(super) origin: usize,
    pub(super) extent: Vec<usize>,
    pub(super) lens: Vec<usize>,
    /// Whether the array in each buffer has been dropped.
    pub(super) is_dropped: Vec<bool>,
}

/// Some of a chain's links, and the kernel that stands for them if they are several.
pub(super) struct Step<K = Prepared> {
    pub(super) links: Range<usize>,
    pub(super) fused: Option<Fused<K>>,
}

pub(super) struct Fused<K> {
    pub(super) prepared: K,
    /// Positions among the chain's buffers.
    pub(super) buffers: Vec<usize>,
}

/// A kernel that has not been loaded.
type Built = (Plan, Program, Vec<u8>);

impl<K> Step<K> {
    pub(super) fn alone(index: usize) -> Self {
        Self {
            links: index..index + 1,
            fused: None,
        }
    }
}

enum Recipe {
    Building(mpsc::Receiver<Vec<Step<Built>>>),
    Ready(Option<Arc<[Step]>>),
}

#[derive(Default)]
pub(super) struct Fusions {
    /// Those that have been seen once, the latest first.
    candidates: Vec<Outline>,
    recipes: Vec<(Arc<Outline>, Recipe)>,
}

impl Fusions {
    /// How to run the chain, unless that is link by link. A chain that recurs is built in the
    /// background, so no launch waits for it.
    pub(super) fn steps(
        &mut self,
        outline: Outline,
        device: &'static Device,
    ) -> Option<Arc<[Step]>> {
        let known = self
            .recipes
            .iter()
            .position(|(known, _)| known.is_like(&outline));
        let index = known.or_else(|| self.consider(outline, device))?;
        let recipe = &mut self.recipes[index].1;
        if let Recipe::Building(built) = recipe {
            *recipe = Recipe::Ready(match built.try_recv() {
                Err(mpsc::TryRecvError::Empty) => return None,
                built => built
                    .ok()
                    .and_then(|steps| steps.into_iter().map(|step| step.load(device)).collect()),
            });
        }
        match recipe {
            Recipe::Ready(steps) => steps.clone(),
            Recipe::Building(_) => None,
        }
    }

    /// Starts on a recipe if the chain deserves one, and gives its position.
    fn consider(&mut self, outline: Outline, device: &'static Device) -> Option<usize> {
        let is_eager = settings::tuning().is_ok_and(|tuning| tuning == Tuning::Eager);
        if !is_eager {
            // A driver that is compiling in this process when it exits may crash.
            if self.recipes.len() >= MOST_RECIPES || device.builder.builds_in_process() {
                return None;
            }
            if !self.candidates.iter().any(|seen| seen.is_like(&outline)) {
                self.candidates.truncate(MOST_CANDIDATES - 1);
                self.candidates.insert(0, outline);
                return None;
            }
        }
        let ((sender, built), outline) = (mpsc::channel(), Arc::new(outline));
        self.recipes
            .push((Arc::clone(&outline), Recipe::Building(built)));
        let build = move || drop(sender.send(outline.build(device)));
        match is_eager {
            true => build(),
            false => drop(
                thread::Builder::new()
                    .name("amp-fusion".into())
                    .spawn(build),
            ),
        }
        Some(self.recipes.len() - 1)
    }
}

impl Step<Built> {
    fn load(self, device: &Device) -> Option<Step> {
        let Some(Fused {
            prepared: (plan, program, binary),
            buffers,
        }) = self.fused
        else {
            return Some(Step::alone(self.links.start));
        };
        let prepared =
            Prepared::new(plan, Loaded::new(device, &program, &binary).ok()?.into()).ok()?;
        Some(Step {
            links: self.links,
            fused: Some(Fused { prepared, buffers }),
        })
    }
}

impl Outline {
    /// A plan fixes its launch's domain, lengths and sizes.
    fn is_like(&self, other: &Self) -> bool {
        let is_same = |(a, b): (&Link, &Link)| {
            Arc::ptr_eq(&a.prepared, &b.prepared) && a.buffers == b.buffers
        };
        self.links.len() == other.links.len()
            && self.is_dropped == other.is_dropped
            && self.links.iter().zip(&other.links).all(is_same)
    }

    /// The longest runs that can be fused, from the first link on.
    fn build(&self, device: &'static Device) -> Vec<Step<Built>> {
        let (mut steps, mut start) = (Vec::new(), 0);
        while start < self.links.len() {
            let longest = (start + 2..=self.links.len())
                .rev()
                .find_map(|end| self.fuse(start..end, device));
            start = steps
                .push_mut(longest.unwrap_or(Step::alone(start)))
                .links
                .end;
        }
        steps
    }

    fn fuse(&self, range: Range<usize>, device: &'static Device) -> Option<Step<Built>> {
        let (links, mut buffers) = (&self.links[range.clone()], Vec::new());
        let mut renumber = |&position: &usize| {
            let known = buffers.iter().position(|&known| known == position);
            known.unwrap_or_else(|| {
                buffers.push(position);
                buffers.len() - 1
            })
        };
        let positions = Vec::from_iter(
            links
                .iter()
                .map(|link| Vec::from_iter(link.buffers.iter().map(&mut renumber))),
        );
        let parts = links
            .iter()
            .zip(&positions)
            .map(|(link, buffers)| amp_compiler::Link {
                planner: &link.instance.planner,
                words: &link.words,
                buffers,
            });
        let is_used_later = |position| {
            self.links[range.end..]
                .iter()
                .any(|link| link.buffers.contains(position))
        };
        let is_dropped = Vec::from_iter(
            buffers
                .iter()
                .map(|position| self.is_dropped[*position] && !is_used_later(position)),
        );
        let grid = Grid {
            origin: self.origin,
            extent: &self.extent,
        };
        let words = Vec::from_iter(links.iter().flat_map(|link| link.words.iter().copied()));
        let lens = Vec::from_iter(buffers.iter().map(|&position| self.lens[position]));
        let numbers = Numbers {
            grid,
            words: &words,
            lens: &lens,
        };

        let planner = amp_compiler::fuse(&Vec::from_iter(parts), numbers, &is_dropped);
        let planner = planner
            .inspect_err(|bug| tracing::warn!(%bug, "the launches are not fused"))
            .ok()??;
        let target = target_of(device, true);
        let plan = planner.plan(numbers, Some(&target)).ok()?;
        let order = Order {
            device,
            planner: &planner,
            grid,
            variant: &plan.launch.variant,
            group_size: plan.launch.group_size,
            target,
        };
        // Shorter runs would only trouble the driver again.
        let Some((program, binary)) = order.build_only() else {
            return Some(Step::alone(range.start));
        };
        Some(Step {
            links: range,
            fused: Some(Fused {
                prepared: (plan, program, binary),
                buffers,
            }),
        })
    }
}
