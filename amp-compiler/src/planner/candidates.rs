//! The variants that the tuner chooses among.

use super::{Planner, gathered};
use crate::passes::{self, Keep};
use crate::schedule::{Blocks, Profile, Schedule, Sizes};
use crate::variant::{Dealing, Edits, Source};
use crate::{CompilerBug, Launch, Numbers, Plan, Processor, Target, Variant};

impl Planner {
    /// The plan's own launch and others that keep to it, with the likeliest to be fastest first.
    /// The others have the sizes built in, so they serve only launches that have this plan.
    pub fn candidates(
        &self,
        plan: &Plan,
        numbers: Numbers<'_>,
        target: &Target,
    ) -> Result<Vec<Launch>, CompilerBug> {
        let mut launches = match target.processor {
            Processor::Gpu => {
                self.in_blocks(plan, numbers, target, |profile| profile.candidates(target))?
            }
            Processor::Cpu => Vec::new(),
        };
        let is_streaming = plan
            .launch
            .variant
            .schedule()
            .is_some_and(Schedule::is_streaming);
        launches.insert(
            if is_streaming {
                0
            } else {
                launches.len().min(1)
            },
            plan.launch.clone(),
        );
        Ok(launches)
    }

    /// The launches in the blocks that `choose` picks.
    pub(crate) fn in_blocks(
        &self,
        plan: &Plan,
        Numbers { grid, words, lens }: Numbers<'_>,
        target: &Target,
        choose: impl Fn(&Profile) -> Vec<Blocks> + Sync,
    ) -> Result<Vec<Launch>, CompilerBug> {
        let Source::Analysed(edits) = &plan.launch.variant.source else {
            return Ok(Vec::new());
        };
        if self.lowered.tile_rank > 0 || plan.launch.prints || grid.size() == Some(0) {
            return Ok(Vec::new());
        }
        let sizes = self
            .relevant
            .iter()
            .filter(|&&id| !self.lowered.parameters[id].ty.is_float());
        let edits = Edits {
            fixed: sizes.map(|&id| (id, words[id.index()])).collect(),
            ..edits.clone()
        };
        let sizes = Sizes {
            origin: grid.origin,
            extent: grid.extent.to_vec(),
            lens: lens.to_vec(),
            touched: plan
                .buffers
                .iter()
                .map(|used| used.touched.clone())
                .collect(),
            aligned_buffers: target.aligned_buffers,
            inside: Vec::new(),
        };
        self.nesting.with_room(|| {
            let kernel = passes::clean_up(self.edited(&edits), Keep::Effects)?;
            let launch = |blocks: Blocks| {
                let launch = Launch {
                    work_items: blocks.all_groups() * blocks.shape.group_size(),
                    group_size: blocks.shape.group_size(),
                    added_words: Vec::new(),
                    variant: Variant {
                        source: Source::Analysed(edits.clone()),
                        dealing: Dealing::Blocks(blocks.into()),
                    },
                    ..plan.launch
                };
                gathered(launch, grid, target)
            };
            Ok(choose(&Profile::of(kernel, sizes.clone())?)
                .into_iter()
                .map(launch)
                .collect())
        })
    }
}
