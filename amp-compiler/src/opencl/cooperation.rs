//! Atomics, barriers, fences and exchanges within subgroups.

use amp_core::tile::SUBGROUP_SIZE;

use super::Feature;
use super::float_atomics::{FloatAtomic, family};
use super::helpers::Helper;
use super::scalars::type_name;
use super::writer::Writer;
use crate::ir::{
    Action, Address, Atomic, AtomicOp, Comparison, Constant, Expression, Fences, Meeting, Scalar,
};
use crate::{Dialect, Processor};

fn flags(fences: Fences) -> &'static str {
    match fences {
        Fences::Global => "CLK_GLOBAL_MEM_FENCE",
        Fences::Tile => "CLK_LOCAL_MEM_FENCE",
        Fences::All => "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE",
    }
}

impl Writer<'_> {
    pub(super) fn atomic(&mut self, atomic: Atomic) {
        let Atomic {
            result,
            op,
            address,
            operand,
            expected,
        } = atomic;
        let Address::Buffer { buffer, .. } = address else {
            unreachable!("the validator refuses atomics elsewhere")
        };
        let (ty, space) = (self.kernel.values[result].ty, self.space(buffer));
        if ty.size() == size_of::<u64>() {
            self.require(Feature::Atomics64);
        }
        let integer = type_name(if ty.is_float() { ty.unsigned() } else { ty });
        let pointer = format!("(volatile {space} {integer} *)&{}", self.place(address, ty));
        let bits = |x| format!("as_{integer}(({}){})", type_name(ty), self.operand(x));
        // There, an aligned volatile access is atomic, and needs no exclusive hold on its memory.
        let has_whole_accesses =
            self.target.dialect == Dialect::Ptx || self.target.processor == Processor::Cpu;
        let call = match (op, expected) {
            (_, Some(expected)) => {
                format!("cmpxchg({pointer}, {}, {})", bits(expected), bits(operand))
            }
            (AtomicOp::Abandoned, _) => {
                let tag = "*(volatile global uint *)fault";
                return self.assign(result, &format!("({})({tag} != 0u)", type_name(ty)));
            }
            (AtomicOp::Load, _) if has_whole_accesses => {
                return self.assign(result, &format!("as_{}(*{pointer})", type_name(ty)));
            }
            (AtomicOp::Exchange, _)
                if has_whole_accesses && !self.used.contains(&result.into()) =>
            {
                return self.line(format!("*{pointer} = {};", bits(operand)));
            }
            (AtomicOp::Load, _) => format!("or({pointer}, ({integer})0)"),
            (AtomicOp::Exchange, _) => format!("xchg({pointer}, {})", bits(operand)),
            _ if ty.is_float() => {
                let has_ptx = self.target.dialect == Dialect::Ptx;
                let helper = FloatAtomic {
                    op,
                    bytes: ty.size(),
                    space,
                    has_ptx,
                };
                self.helpers.insert(Helper::FloatAtomic(helper));
                let call = format!("{}({pointer}, {})", helper.name(), self.operand(operand));
                return self.assign(result, &call);
            }
            _ => format!(
                "{}({pointer}, {})",
                format!("{op:?}").to_lowercase(),
                bits(operand)
            ),
        };
        self.assign(
            result,
            &format!("as_{}({}_{call})", type_name(ty), family(ty.size())),
        );
    }

    pub(super) fn fence(&mut self, fences: Fences) {
        // `mem_fence` need reach no further than the work-group.
        self.line(match (self.target.dialect, fences) {
            (Dialect::Ptx, Fences::Global | Fences::All) => {
                r#"asm volatile("membar.gl;" ::: "memory");"#.to_owned()
            }
            _ => format!("mem_fence({});", flags(fences)),
        });
    }

    /// Notes the `u32` that a `bool` compares with zero. NVIDIA's ballot is given that, since a
    /// `bool` would be made into a number only to be compared again.
    pub(super) fn note_test(&mut self, action: &Action) {
        if let Action::Let(test, Expression::Compare(Comparison::NotEqual, x, zero)) = *action
            && zero == Constant::integer(Scalar::U32, 0).into()
            && self.target.dialect == Dialect::Ptx
        {
            self.tested.insert(test.into(), x);
        }
    }

    pub(super) fn meeting(&mut self, meeting: Meeting) {
        let (result, call) = match meeting {
            Meeting::Barrier(fences) => return self.line(format!("barrier({});", flags(fences))),
            Meeting::Shuffle {
                result,
                offer,
                lane,
            } => (
                result,
                format!(
                    "amp_shuffle({}, {}",
                    self.operand(offer),
                    self.operand(lane)
                ),
            ),
            Meeting::Ballot { result, vote } => {
                let vote = *self.tested.get(&vote).unwrap_or(&vote);
                (result, format!("amp_ballot({}", self.operand(vote)))
            }
        };
        let is_new = self.helpers.insert(Helper::Subgroups(self.target.dialect));
        if self.target.dialect == Dialect::Ptx {
            return self.assign(result, &format!("{call})"));
        }
        if is_new {
            let words = self
                .kernel
                .tile_items
                .unwrap_or(1)
                .next_multiple_of(SUBGROUP_SIZE);
            self.local(format!("local uint offers[{words}];"));
            self.count_tile(words * size_of::<u32>());
        }
        self.assign(result, &format!("{call}, offers)"));
    }
}
