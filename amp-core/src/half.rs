//! `half::f16` and `half::bf16` as elements. Kernels hold their bits, and compute in `f32` as the
//! `half` crate does.
#![expect(unsafe_code, reason = "implements `Element`")]

use half::{bf16, f16};

use crate::Element;
use crate::bindings::Words;
use crate::description::{Fact, HalfFormat, Meaning};
use crate::layout::Layout;
use crate::support::operators::{Compare, Defaulted, Operator, constant_default, op};
use crate::support::twins::generic::ClonedInPlace;
use crate::support::twins::{HalfMethod, HalfTwins, Hint, Method};
use crate::types::TypeKind;

macro_rules! half_element {
    ($ty:ident, $format:expr) => {
        // SAFETY: it is a transparent wrapper of `u16`, with no invalid patterns.
        unsafe impl Element for $ty {
            const LAYOUT: Layout = u16::LAYOUT;

            fn kind() -> TypeKind {
                u16::kind()
            }

            #[inline]
            fn encode(&self, bytes: &mut [u8]) {
                self.to_bits().encode(bytes);
            }

            #[inline]
            fn decode(bytes: &[u8]) -> Self {
                Self::from_bits(u16::decode(bytes))
            }

            #[inline]
            fn push_leaves(&self, words: &mut Words) {
                self.to_bits().push_leaves(words);
            }
        }

        crate::capture_as_element!([] $ty);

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
