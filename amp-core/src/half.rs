//! `half::f16` and `half::bf16` as elements. Kernels hold their bits, and compute in `f32` as the
//! `half` crate does.

use half::{bf16, f16};

use crate::description::{Fact, HalfFormat, Meaning};
use crate::support::operators::{Compare, Defaulted, Operator, constant_default, op};
use crate::support::twins::generic::ClonedInPlace;
use crate::support::twins::{HalfMethod, HalfTwins, Hint, Method};

macro_rules! half_element {
    ($ty:ident, $format:expr) => {
        impl HalfTwins for $ty {}
        impl ClonedInPlace for $ty {}

        #[diagnostic::do_not_recommend]
        impl Defaulted for $ty {
            fn meaning() -> Meaning {
                constant_default::<Self>()
            }
        }

        impl Hint for $ty {
            fn fact() -> Option<Fact> {
                Some(Fact::Meaning(Meaning::Half($format)))
            }
        }

        half_element!(@means $format; [Op] Compare<Op>, $ty; [Op] Operator<Op>, $ty; [Op] Operator<Op>, &$ty;
            [Op] Operator<Op, &$ty>, $ty; [Op] Operator<Op, $ty>, &$ty);

        impl Operator<op::From, $ty> for f32 {
            fn meaning() -> Meaning {
                Meaning::Method(Method::Half(HalfMethod::ToF32), <$ty>::fact().map(Box::new))
            }
        }

        impl Operator<op::From, $ty> for f64 {
            fn meaning() -> Meaning {
                Meaning::Method(Method::Half(HalfMethod::ToF64), <$ty>::fact().map(Box::new))
            }
        }
    };
    (@means $format:expr; $([$Op:ident] $Trait:path, $ty:ty);*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$Op> $Trait for $ty {
            fn meaning() -> Meaning {
                Meaning::Half($format)
            }
        }
    )*};
}

half_element!(f16, HalfFormat::Ieee);
half_element!(bf16, HalfFormat::Brain);
