use std::collections::BTreeSet;

use amp_core::domain::Grid;

use crate::analysis::{Analyser, Inputs, check_meetings};
use crate::ir::{self, Action, Kernel, ParameterId};
use crate::passes::{self, Keep, validated};
use crate::schedule::{Layout, Tile};
use crate::stack::Nesting;
use crate::variant::Source;
use crate::{
    CompilerBug, Fallback, Launch, LowerError, Plan, Processor, Program, Target, Traits, Variant,
    write_opencl,
};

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
    traits: Traits,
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
            traits: Traits::of(&lowered),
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

    /// The same kernel with its clutter removed, which is quicker to interpret.
    pub fn cleaned_kernel(&self) -> &Kernel {
        &self.analyser.kernel
    }

    /// What the host needs to know of the kernel to run its tiles.
    pub fn traits(&self) -> Traits {
        self.traits
    }

    /// The parameters whose values a plan depends on, in order.
    pub fn relevant_parameters(&self) -> &[ParameterId] {
        &self.relevant
    }

    /// Refuses a kernel in which an item's own index decides whether it reaches a barrier.
    pub fn check_barriers(&self) -> Result<(), LowerError> {
        match self.lowered.tile_rank {
            0 => Ok(()),
            _ => self
                .analysed_nesting
                .with_room(|| check_meetings(&self.analyser.kernel)),
        }
    }

    /// Analyses a launch over `grid`, which must have the kernel's rank and a size that fits a
    /// `usize`. `words` has the zero-extended bits of each parameter, and `lens` the number of
    /// elements in each of the launch's buffers.
    ///
    /// # Errors
    ///
    /// If the size of some tile memory is not known.
    pub fn plan(
        &self,
        grid: Grid<'_>,
        words: &[u64],
        lens: &[usize],
        target: Option<&Target>,
    ) -> Result<Plan, LowerError> {
        self.analysed_nesting.with_room(|| {
            let (kernel, inputs) = (&self.analyser.kernel, Inputs { grid, words, lens });
            let analysis = self.analyser.analyse(inputs);
            if let Some(refusal) = analysis.refusal {
                return Err(refusal);
            }
            let lens = analysis.tile_memory.iter().map(|memory| memory.len);
            let tile_buffers = kernel
                .buffers
                .iter()
                .filter(|(_, buffer)| buffer.tile.is_some());
            let bytes = tile_buffers
                .zip(lens)
                .map(|((_, buffer), len)| buffer.element_size.saturating_mul(len));
            let tile_bytes = bytes.fold(0, usize::saturating_add);
            let tile = (kernel.tile_rank > 0).then(|| Tile {
                extent: grid.extent[kernel.outer_rank()..].to_vec(),
                memory: analysis.tile_memory,
                is_serial: target.is_some_and(|target| target.processor == Processor::Cpu),
            });
            let layout = match target {
                Some(target) if tile.is_none() => {
                    Layout::best(kernel, grid, &analysis.accesses, target)
                }
                _ => Layout::plain(kernel, grid, tile),
            };
            let wrapping = self
                .wrapping
                .as_ref()
                .map(|wrapping| wrapping.analyse(inputs));
            let (independent, references_clash) = match wrapping {
                Some(wrapping) => (wrapping.independent, wrapping.references_clash),
                None => (analysis.independent, analysis.references_clash),
            };
            let sizing = self.analyser.sizing_parameters().iter();
            let source = Source::Analysed {
                reports: analysis.reports,
                fixed: sizing.map(|&id| (id, words[id.index()])).collect(),
            };
            Ok(Plan {
                tile_bytes,
                buffers: analysis.buffers,
                independent,
                references_clash,
                launch: launch(layout, source, analysis.can_fail, analysis.prints),
            })
        })
    }

    /// What to use in place of a plan's [`Launch`] of `wanted`. The rest of the plan still holds.
    pub fn fallback(&self, wanted: &Variant, grid: Grid<'_>, fallback: Fallback) -> Launch {
        let mut tile = wanted.schedule.tile.clone();
        for memory in tile.iter_mut().flat_map(|tile| &mut tile.memory) {
            memory.needs_zeros = true;
        }
        let kernel = self.source_of(fallback);
        let actions = || ir::statements(&kernel.body).map(|statement| &statement.action);
        let can_fail = actions().any(|action| matches!(action, Action::Check(..)));
        let prints = actions().any(|action| matches!(action, Action::Print(_)));
        launch(
            Layout::plain(kernel, grid, tile),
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
            let tidied = |kernel| match variant.source {
                Source::Fallback(Fallback::Unoptimised | Fallback::Flags) => validated(
                    passes::remove_dead_code(kernel, Keep::Effects),
                    "removing dead code",
                ),
                _ => passes::clean_up(kernel, Keep::Effects),
            };
            let dealt = |kernel| {
                tidied(validated(
                    passes::deal_items(kernel, &variant.schedule),
                    "dealing out items",
                )?)
            };
            let kernel = match &variant.source {
                Source::Analysed { reports, fixed } => {
                    let kernel = passes::keep_only_reports(self.analyser.kernel.clone(), reports);
                    passes::fix_parameters(kernel, fixed)
                }
                Source::Fallback(fallback) => self.source_of(*fallback).clone(),
            };
            let kernel = match &variant.schedule.tile {
                None => dealt(kernel)?,
                Some(tile) if tile.is_serial => {
                    let kernel = passes::serialise(dealt(passes::fix_tile(kernel, tile))?);
                    tidied(validated(kernel, "serialising tiles")?)?
                }
                Some(tile) => {
                    let kernel = passes::converge(tidied(passes::fix_tile(kernel, tile))?);
                    dealt(validated(kernel, "keeping tiles together")?)?
                }
            };
            match variant.source {
                Source::Fallback(Fallback::Flags) => {
                    validated(passes::replace_jumps_with_flags(kernel), "making flags")
                }
                _ => Ok(kernel),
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
