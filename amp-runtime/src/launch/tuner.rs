//! Finds the fastest variant for the launches of one plan, by timing those launches.
//!
//! Every variant gives the same results, so none is ever run for the sake of its time alone.

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use amp_compiler::{Plan, Processor, Program, Target};
use amp_core::domain::Grid;

use super::Launch;
use super::programs::Prepared;
use super::site::Instance;
use crate::build::{Loaded, Order};
use crate::opencl::Device;
use crate::settings::Tuning;

/// In operations. A smaller launch takes about as long as starting it does.
const LEAST_WORK: u64 = 1 << 23;
/// A smaller launch does not wait for a variant of its own, if one for any size will do.
const LEAST_WORK_TO_GUESS: u64 = 1 << 27;
/// A search takes seconds of one core, so it starts only after this much work, in this many launches.
const HOT_WORK: u64 = 1 << 35;
const HOT_LAUNCHES: u32 = 4;

/// A variant is timed at least so often, and short ones more, since their times vary more.
const FEWEST_TRIALS: u32 = 2;
const MOST_TRIALS: u32 = 8;
const ENOUGH_TIME: Duration = Duration::from_millis(2);

/// How much faster a variant must be than the best so far, lest noise decide.
const MARGIN: f64 = 1.01;

/// A variant's position among the candidates, and its program and binary if it could be built.
type Built = (usize, Option<(Program, Vec<u8>)>);

struct Contender {
    candidate: amp_compiler::Launch,
    /// From when it is built until it has lost.
    prepared: Option<Arc<Prepared>>,
    trials: u32,
    fastest: Option<Duration>,
}

enum Progress {
    /// Counts the launches, until they are worth a search.
    Warming(u32),
    /// Takes each variant as it is built.
    Searching(Box<dyn FnMut() -> Result<Built, mpsc::TryRecvError> + Send>),
    Settled,
}

pub(super) struct Tuner {
    plan: Plan,
    device: &'static Device,
    target: Target,
    tuning: Tuning,
    contenders: Vec<Contender>,
    best: usize,
    /// The one that is being timed.
    on_trial: Option<usize>,
    progress: Progress,
}

/// Builds candidates, on any thread.
struct Workshop {
    instance: &'static Instance,
    device: &'static Device,
    target: Target,
    origin: usize,
    extent: Vec<usize>,
}

impl Workshop {
    fn build(&self, candidate: &amp_compiler::Launch) -> Option<(Program, Vec<u8>)> {
        let order = Order {
            device: self.device,
            planner: &self.instance.planner,
            grid: Grid {
                origin: self.origin,
                extent: &self.extent,
            },
            variant: &candidate.variant,
            group_size: candidate.group_size,
            target: self.target,
        };
        order.build_only()
    }
}

impl Contender {
    fn new(candidate: amp_compiler::Launch) -> Self {
        Self {
            candidate,
            prepared: None,
            trials: 0,
            fastest: None,
        }
    }

    fn is_timed(&self) -> bool {
        let time = self.fastest.unwrap_or_default() * self.trials;
        self.trials >= MOST_TRIALS || (self.trials >= FEWEST_TRIALS && time >= ENOUGH_TIME)
    }
}

impl Tuner {
    /// One for `plan`, if there may be anything to gain.
    pub(super) fn new(
        plan: &Plan,
        device: &'static Device,
        target: Target,
        tuning: Tuning,
    ) -> Option<Self> {
        let is_large = plan.work >= LEAST_WORK || tuning == Tuning::Eager;
        (is_large && tuning != Tuning::Off && target.processor == Processor::Gpu).then(|| Self {
            plan: plan.clone(),
            device,
            target,
            tuning,
            contenders: vec![Contender::new(plan.launch.clone())],
            best: 0,
            on_trial: None,
            progress: if tuning == Tuning::Guess {
                Progress::Settled
            } else {
                Progress::Warming(0)
            },
        })
    }

    pub(super) fn has_code(&self) -> bool {
        self.contenders[self.best].prepared.is_some()
    }

    /// Starts with the plan's own launch.
    pub(super) fn starting_with(mut self, prepared: Arc<Prepared>) -> Self {
        let own = self
            .contenders
            .iter()
            .position(|contender| contender.candidate == self.plan.launch);
        self.best = own.unwrap_or(0);
        self.contenders[self.best].prepared = Some(prepared);
        self
    }

    fn workshop(&self, launch: &Launch<'_>) -> Workshop {
        let Grid { origin, extent } = launch.grid;
        Workshop {
            instance: launch.instance,
            device: self.device,
            target: self.target,
            origin,
            extent: extent.to_vec(),
        }
    }

    /// Lists the candidates, unless that has been done, and gives the one that won in an earlier run.
    fn enlist(&mut self, launch: &Launch<'_>) -> Option<usize> {
        if let [_] = self.contenders[..] {
            let candidates = launch.with_numbers(|numbers| {
                launch
                    .instance
                    .planner
                    .candidates(&self.plan, numbers, &self.target)
            });
            let candidates = candidates
                .inspect_err(|bug| tracing::warn!(%bug, "the kernel is not tuned"))
                .ok()?;
            let own = self.contenders.remove(0);
            self.best = candidates
                .iter()
                .position(|candidate| *candidate == own.candidate)
                .unwrap_or(0);
            self.contenders = candidates.into_iter().map(Contender::new).collect();
            self.contenders[self.best] = own;
        }
        let winner = self
            .device
            .builder
            .recall(&self.subject(launch))
            .filter(|_| self.tuning == Tuning::Auto)?;
        self.contenders
            .iter()
            .position(|contender| contender.candidate.variant.to_string().as_bytes() == winner)
    }

    /// What the winner is remembered under.
    fn subject(&self, launch: &Launch<'_>) -> String {
        let variants = Vec::from_iter(
            self.contenders
                .iter()
                .map(|contender| &contender.candidate.variant),
        );
        format!("{}{variants:?}", launch.instance.planner.cleaned_kernel())
    }

    /// Builds the likeliest variant for a large first launch, and says whether it has sizes built in.
    pub(super) fn guess(&mut self, launch: &Launch<'_>) -> bool {
        if self.plan.work < LEAST_WORK_TO_GUESS && self.tuning != Tuning::Eager {
            return false;
        }
        let winner = self.enlist(launch);
        let likeliest = winner.unwrap_or(0);
        let candidate = &self.contenders[likeliest].candidate;
        let has_sizes = candidate.variant.has_sizes();
        if has_sizes && self.admit((likeliest, self.workshop(launch).build(candidate))) {
            self.best = likeliest;
        }
        if winner == Some(self.best) {
            self.progress = Progress::Settled;
        }
        has_sizes
    }

    /// Loads a variant, and says whether it can run.
    fn admit(&mut self, (index, built): Built) -> bool {
        let plan = Plan {
            launch: self.contenders[index].candidate.clone(),
            ..self.plan.clone()
        };
        let loaded =
            built.and_then(|(program, binary)| Loaded::new(self.device, &program, &binary).ok());
        self.contenders[index].prepared = loaded
            .and_then(|loaded| Prepared::new(plan, loaded.into()).ok())
            .map(Arc::new);
        self.contenders[index].prepared.is_some()
    }

    fn search(&mut self, launch: &Launch<'_>) -> Progress {
        let winner = self.enlist(launch);
        let others = self.contenders.iter().enumerate().filter(|&(index, _)| {
            index != self.best && winner.is_none_or(|winner| winner == index)
        });
        let (others, workshop) = (
            Vec::from_iter(others.map(|(index, other)| (index, other.candidate.clone()))),
            self.workshop(launch),
        );
        if others.is_empty() {
            return Progress::Settled;
        }
        self.on_trial = Some(self.best);
        let mut builds = others
            .into_iter()
            .map(move |(index, candidate)| (index, workshop.build(&candidate)));
        // A driver that is compiling in this process when it exits may crash.
        if self.tuning == Tuning::Eager || self.device.builder.builds_in_process() {
            return Progress::Searching(Box::new(move || {
                builds.next().ok_or(mpsc::TryRecvError::Disconnected)
            }));
        }
        // It builds only one ahead, and so stops when the launches do.
        let (sender, built) = mpsc::sync_channel(1);
        let thread = thread::Builder::new().name("amp-tuner".into());
        drop(thread.spawn(move || builds.all(|built| sender.send(built).is_ok())));
        Progress::Searching(Box::new(move || built.try_recv()))
    }

    /// What to run now, and if its time is wanted, the number to [`record`](Self::record) it under.
    pub(super) fn next(&mut self, launch: &Launch<'_>) -> (Arc<Prepared>, Option<usize>) {
        if let Progress::Warming(launches) = &mut self.progress {
            *launches = launches.saturating_add(1);
            let is_hot = *launches > HOT_LAUNCHES
                && self.plan.work.saturating_mul((*launches).into()) >= HOT_WORK;
            if self.tuning == Tuning::Eager || is_hot {
                let may_search = self.tuning == Tuning::Eager
                    || launch.instance.programs(self.device).lock().allow_search();
                self.progress = if may_search {
                    self.search(launch)
                } else {
                    Progress::Settled
                };
            }
        }
        while let (Progress::Searching(take), None) = (&mut self.progress, self.on_trial) {
            match take() {
                Ok((index, built)) => self.on_trial = self.admit((index, built)).then_some(index),
                Err(mpsc::TryRecvError::Empty) => break,
                Err(mpsc::TryRecvError::Disconnected) => {
                    let winner = self.contenders[self.best].candidate.variant.to_string();
                    self.device
                        .builder
                        .remember(&self.subject(launch), winner.as_bytes());
                    self.progress = Progress::Settled;
                }
            }
        }
        let prepared = &self.contenders[self.on_trial.unwrap_or(self.best)].prepared;
        (
            Arc::clone(
                prepared
                    .as_ref()
                    .expect("it has been built and has not lost"),
            ),
            self.on_trial,
        )
    }

    pub(super) fn record(&mut self, index: usize, time: Duration) {
        if self.on_trial != Some(index) {
            return;
        }
        let to_beat = self.contenders[self.best].fastest.unwrap_or(Duration::MAX);
        let contender = &mut self.contenders[index];
        let fastest = contender.fastest.map_or(time, |fastest| fastest.min(time));
        (contender.fastest, contender.trials) = (Some(fastest), contender.trials + 1);
        let is_hopeless = contender.trials >= FEWEST_TRIALS && fastest / 2 > to_beat;
        if contender.is_timed() || is_hopeless {
            self.on_trial = None;
            if index != self.best {
                let wins = fastest.mul_f64(MARGIN) < to_beat;
                let loser = if wins {
                    std::mem::replace(&mut self.best, index)
                } else {
                    index
                };
                self.contenders[loser].prepared = None;
            }
        }
    }

    /// Whether later launches may yet be run in another way.
    pub(super) fn is_open(&self) -> bool {
        !matches!(self.progress, Progress::Settled)
    }

    /// The variants that have been timed, with their best times.
    pub(super) fn times(&self) -> Vec<(String, Duration)> {
        let timed = |contender: &Contender| {
            Some((contender.candidate.variant.to_string(), contender.fastest?))
        };
        self.contenders.iter().filter_map(timed).collect()
    }
}
