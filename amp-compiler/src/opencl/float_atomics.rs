//! The helpers that do atomics on floats.

use super::scalars::type_name;
use crate::ir::{AtomicOp, Scalar};

/// An atomic on a float. OpenCL C 1.2 has none, so each is a function that swaps bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct FloatAtomic {
    pub(super) op: AtomicOp,
    pub(super) bytes: usize,
    pub(super) space: &'static str,
    pub(super) has_ptx: bool,
}

/// The start of the names of the built-in atomics on integers of this size.
pub(super) fn family(bytes: usize) -> &'static str {
    if bytes == size_of::<u64>() {
        "atom"
    } else {
        "atomic"
    }
}

impl FloatAtomic {
    pub(super) fn name(self) -> String {
        format!("amp_{:?}_{}_f{}", self.op, self.space, 8 * self.bytes).to_lowercase()
    }

    pub(super) fn source(self) -> String {
        let Self {
            op,
            bytes,
            space,
            has_ptx,
        } = self;
        let ty = if bytes == size_of::<f64>() {
            Scalar::F64
        } else {
            Scalar::F32
        };
        let (float, bits, family) = (type_name(ty), type_name(ty.unsigned()), family(bytes));
        let combined = match op {
            AtomicOp::Min => "fmin(old, x)",
            AtomicOp::Max => "fmax(old, x)",
            _ => "old + x",
        };
        let (register, condition) = match ty {
            // The instruction flushes subnormals, which cannot affect a sum with so large an operand.
            Scalar::F32 => ('f', "fabs(x) >= 0x1p-100f"),
            _ => ('d', "true"),
        };
        let native = if has_ptx && op == AtomicOp::Add && space == "global" {
            format!(
                "    if ({condition}) {{
        {float} old;
        asm volatile(\"atom.global.add.{ty} %0, [%1], %2;\" : \"={register}\"(old) : \"l\"(place), \"{register}\"(x));
        return old;
    }}
"
            )
        } else {
            String::new()
        };
        format!(
            "static {float} {name}(volatile {space} {bits} *place, {float} x) {{
{native}    for ({bits} seen = {family}_or(place, 0);;) {{
        const {float} old = as_{float}(seen);
        const {bits} before = seen, after = as_{bits}({combined});
        if (after == before) return old;
        seen = {family}_cmpxchg(place, before, after);
        if (seen == before) return old;
    }}
}}
",
            name = self.name()
        )
    }
}
