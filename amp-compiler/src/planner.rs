use std::collections::BTreeSet;

use amp_core::domain::Grid;

use crate::analysis::{Analyser, Inputs};
use crate::ir::{self, Action, Kernel, ParameterId};
use crate::passes::{self, Keep, validated};
use crate::schedule::Layout;
use crate::stack::Nesting;
use crate::variant::Source;
use crate::{CompilerBug, Fallback, Launch, Plan, Program, Target, Variant, write_opencl};

/// A kernel made ready to plan launches and to generate code. Make one for each kernel.
#[derive(Debug)]
pub struct Planner {
    lowered: Kernel,
    /// Holds the kernel cleaned up, but with every access that the closure on the host makes.
    analyser: Analyser,
    /// The same without its overflow checks, if it has any. The macro can only infer whether the
    /// closure has them too, so independence must not rest on them.
    wrapping: Option<Analyser>,
    relevant: Vec<ParameterId>,
    /// Of the lowered kernel, and of those that are analysed, which are often much flatter.
    nesting: Nesting,
    analysed_nesting: Nesting,
}

impl Planner {
    /// Validates `kernel` and does the work that no launch changes.
    pub fn new(kernel: Kernel) -> Result<Self, CompilerBug> {
        let lowered = validated(kernel, "lowering")?;
        let nesting = Nesting::of(&lowered.body);
        let prepare = |kernel| passes::clean_up(kernel, Keep::Accesses).map(Analyser::new);
        let analyser = nesting.with_room(|| prepare(lowered.clone()))?;
        let wrapping = nesting.with_room(|| {
            passes::without_overflow_checks(&lowered)
                .map(prepare)
                .transpose()
        })?;
        let both = wrapping.iter().chain([&analyser]);
        let analysed_nesting = both
            .clone()
            .map(|each| Nesting::of(&each.kernel.body))
            .max()
            .unwrap_or(nesting);
        let relevant: BTreeSet<_> = both
            .flat_map(Analyser::relevant_parameters)
            .copied()
            .collect();
        Ok(Self {
            lowered,
            analyser,
            wrapping,
            relevant: Vec::from_iter(relevant),
            nesting,
            analysed_nesting,
        })
    }

    /// The kernel as it was given.
    pub fn kernel(&self) -> &Kernel {
        &self.lowered
    }

    /// The parameters whose values a plan depends on, in order.
    pub fn relevant_parameters(&self) -> &[ParameterId] {
        &self.relevant
    }

    /// Analyses a launch over `grid`, which must have the kernel's rank and a size that fits a
    /// `usize`. `words` has the zero-extended bits of each parameter, and `lens` the number of
    /// elements in each buffer.
    pub fn plan(
        &self,
        grid: Grid<'_>,
        words: &[u64],
        lens: &[usize],
        target: Option<&Target>,
    ) -> Plan {
        self.analysed_nesting.with_room(|| {
            let (kernel, inputs) = (&self.analyser.kernel, Inputs { grid, words, lens });
            let analysis = self.analyser.analyse(inputs);
            let layout = match target {
                Some(target) => Layout::best(kernel, grid, &analysis.accesses, target),
                None => Layout::plain(kernel, grid),
            };
            let independent = match &self.wrapping {
                Some(wrapping) => wrapping.analyse(inputs).independent,
                None => analysis.independent,
            };
            let source = Source::Analysed(analysis.reports);
            Plan {
                buffers: analysis.buffers,
                independent,
                launch: launch(layout, source, analysis.can_fail, analysis.prints),
            }
        })
    }

    /// What to use in place of a plan's own [`Launch`]. The rest of the plan still holds.
    pub fn fallback(&self, grid: Grid<'_>, fallback: Fallback) -> Launch {
        let kernel = self.source_of(fallback);
        let actions = || ir::statements(&kernel.body).map(|statement| &statement.action);
        let can_fail = actions().any(|action| matches!(action, Action::Check(..)));
        let prints = actions().any(|action| matches!(action, Action::Print(_)));
        launch(
            Layout::plain(kernel, grid),
            Source::Fallback(fallback),
            can_fail,
            prints,
        )
    }

    fn source_of(&self, fallback: Fallback) -> &Kernel {
        match fallback {
            Fallback::General => &self.analyser.kernel,
            Fallback::Unoptimised | Fallback::Flags => &self.lowered,
        }
    }

    /// The IR of a variant, in which each item is one work-item.
    pub fn specialise(&self, variant: &Variant) -> Result<Kernel, CompilerBug> {
        self.nesting.with_room(|| {
            let kernel = match &variant.source {
                Source::Analysed(kept) => {
                    passes::keep_only_reports(self.analyser.kernel.clone(), kept)
                }
                Source::Fallback(fallback) => self.source_of(*fallback).clone(),
            };
            let kernel = validated(
                passes::deal_items(kernel, &variant.schedule),
                "dealing out items",
            )?;
            let pruned = |kernel| passes::remove_dead_code(kernel, Keep::Effects);
            match variant.source {
                Source::Fallback(Fallback::Unoptimised) => {
                    validated(pruned(kernel), "removing dead code")
                }
                Source::Fallback(Fallback::Flags) => validated(
                    passes::replace_jumps_with_flags(pruned(kernel)),
                    "making flags",
                ),
                _ => passes::clean_up(kernel, Keep::Effects),
            }
        })
    }

    /// The OpenCL C of a variant.
    pub fn generate(&self, variant: &Variant, target: &Target) -> Result<Program, CompilerBug> {
        self.nesting
            .with_room(|| write_opencl(&self.specialise(variant)?, target))
    }
}

fn launch(layout: Layout<'_>, source: Source, can_fail: bool, prints: bool) -> Launch {
    Launch {
        can_fail,
        prints,
        work_items: layout.work_items(),
        group_size: layout.schedule.group_size(),
        added_words: layout.words(),
        variant: Variant {
            source,
            schedule: layout.schedule,
        },
    }
}
