//! `half::f16` and `half::bf16`.

macro_rules! half_tests {
    ($($T:ident)*) => {$(
        mod $T {
            use amp::prelude::*;
            use half::$T;

            use crate::harness::pairs;

            #[test]
            fn every_value_converts_and_every_tie_rounds_to_even() {
                #[restrict]
                fn convert(bits: u16) -> (u32, [u16; 3]) {
                    let (low, high) = ($T::from_bits(bits).to_f32(), f32::from($T::from_bits(bits.wrapping_add(1))));
                    if low.is_nan() || high.is_nan() {
                        return (low.is_nan().into(), [0; 3]);
                    }
                    let tie = low + (high - low) / 2.0;
                    (low.to_bits(), [tie.next_down(), tie, tie.next_up()].map(|x| if x.is_nan() { 0 } else { $T::from_f32(x).to_bits() }))
                }

                agree!(1 << 16, |i| convert(i as u16));
            }

            #[test]
            fn operators_and_methods() {
                let values = pairs(&[0.0, -0.0, 1.0, 0.1, -3.3, 6e4, 1e-7, 3e38, f32::NAN].map($T::from_f32));
                agree!(values.len(), |i| {
                    let (a, b) = values[i];
                    let mut c = $T::ONE;
                    c -= &a;
                    let classes = [a < b, a == b, a >= b, (a, 0) > (b, 0), a.is_nan(), a.is_infinite(), a.is_finite()];
                    ([a + b, a - b, a * b, a / b, a % b, -a, c, a.min(b), a.max(b)], classes, a.to_f64())
                });
            }
        }
    )*};
}

half_tests!(f16 bf16);
