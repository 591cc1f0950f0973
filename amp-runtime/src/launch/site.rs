//! What is remembered about a kernel between its launches.

use std::any::TypeId;
use std::sync::{Arc, OnceLock};

use amp_compiler::{CompilerBug, Likeness, LowerError, Lowered, Messages, Plan, Planner};
use amp_core::description::Description;
use parking_lot::Mutex;

use super::division::Division;
use super::fusion::Fusions;
use super::host::ItemCost;
use super::plans::PlanCache;
use super::programs::Programs;
use super::stages::Stages;

use crate::error::{Error, ErrorKind, Result, Stage};
use crate::opencl::Device;

/// A few values by key, in a list that only grows and so needs no lock to read.
struct OnceMap<K, V>(OnceLock<Box<Node<K, V>>>);

struct Node<K, V> {
    key: K,
    value: OnceLock<V>,
    rest: OnceMap<K, V>,
}

impl<K: Copy + PartialEq, V> OnceMap<K, V> {
    const fn new() -> Self {
        Self(OnceLock::new())
    }

    fn get_or_init(&self, key: K, make: impl FnOnce() -> V) -> &V {
        let mut list = self;
        loop {
            let node = list.0.get_or_init(|| {
                Box::new(Node {
                    key,
                    value: OnceLock::new(),
                    rest: Self::new(),
                })
            });
            if node.key == key {
                return node.value.get_or_init(make);
            }
            list = &node.rest;
        }
    }
}

/// One `parallel_for_each!` in the source. Its generic instantiations share it.
pub struct Site(OnceMap<TypeId, Result<Instance>>);

impl Site {
    /// A site that has not been launched.
    #[expect(clippy::new_without_default, reason = "it is only ever a static")]
    pub const fn new() -> Self {
        Self(OnceMap::new())
    }

    pub(super) fn instance(
        &self,
        key: TypeId,
        describe: &dyn Fn() -> Description,
    ) -> Result<&Instance> {
        self.0
            .get_or_init(key, || Instance::new(&describe()))
            .as_ref()
            .map_err(Error::clone)
    }
}

type Derived = OnceLock<Result<Box<Instance>>>;

/// One instantiation of a kernel.
pub(super) struct Instance {
    pub(super) planner: Planner,
    pub(super) messages: Arc<Messages>,
    pub(super) likeness: Likeness,
    pub(super) host_plans: Mutex<PlanCache<Plan>>,
    pub(super) host_cost: ItemCost,
    pub(super) is_fusable: bool,
    /// Of the chains that start with it.
    pub(super) fusions: Mutex<Fusions>,
    pub(super) stages: Mutex<PlanCache<Stages>>,
    pub(super) piece_plans: Mutex<PlanCache<Plan>>,
    pub(super) divisions: Mutex<Vec<Division>>,
    shifted: Derived,
    windowed: Derived,
    /// By the devices' positions.
    programs: OnceMap<[usize; 2], Mutex<Programs>>,
}

impl Instance {
    fn new(description: &Description) -> Result<Self> {
        let Lowered {
            kernel,
            messages,
            likeness,
        } = amp_compiler::lower(description)
            .map_err(|error| refusal(ErrorKind::Untranslatable, error))?;
        let planner = Planner::new(kernel)?;
        planner
            .check_barriers()
            .map_err(|error| refusal(ErrorKind::DivergentBarrier, error))?;
        Ok(Self::of(planner, messages.into(), likeness))
    }

    fn of(planner: Planner, messages: Arc<Messages>, likeness: Likeness) -> Self {
        Self {
            is_fusable: planner.is_fusable(),
            planner,
            messages,
            likeness,
            host_plans: Mutex::default(),
            host_cost: ItemCost::default(),
            fusions: Mutex::default(),
            stages: Mutex::default(),
            piece_plans: Mutex::default(),
            divisions: Mutex::default(),
            shifted: OnceLock::new(),
            windowed: OnceLock::new(),
            programs: OnceMap::new(),
        }
    }

    /// See [`Planner::shifted`].
    pub(super) fn shifted(&self) -> Result<&Self> {
        self.derived(&self.shifted, Planner::shifted)
    }

    /// See [`Planner::windowed`].
    pub(super) fn windowed(&self) -> Result<&Self> {
        self.derived(&self.windowed, Planner::windowed)
    }

    fn derived<'a>(
        &self,
        slot: &'a Derived,
        derive: fn(&Planner) -> Result<Planner, CompilerBug>,
    ) -> Result<&'a Self> {
        let make = || {
            let messages = Arc::clone(&self.messages);
            Ok(Self::of(derive(&self.planner)?, messages, self.likeness).into())
        };
        slot.get_or_init(make).as_deref().map_err(Error::clone)
    }

    pub(super) fn programs(&self, device: &Device) -> &Mutex<Programs> {
        self.programs
            .get_or_init(device.info.position, Mutex::default)
    }

    /// Names this kernel in `error`.
    pub(super) fn blame(&self, error: Error) -> Error {
        let kernel = self.planner.kernel();
        error.in_kernel(&kernel.name, &kernel.location)
    }
}

pub(super) fn refusal(kind: ErrorKind, LowerError { message, location }: LowerError) -> Error {
    Error::new(kind, message)
        .at(&location)
        .during(Stage::Translating)
}
