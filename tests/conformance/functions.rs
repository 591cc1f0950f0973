//! `#[restrict]` on functions, impls and traits.

use std::ops::{Add, AddAssign, Index, IndexMut, Mul, Neg};

use amp::{Element, ErrorKind, Float, Int, Number, parallel_for_each, restrict};

use crate::harness::{everywhere, pairs};

#[derive(Clone, Copy, Debug, Element)]
struct Vector<T, const N: usize>([T; N]);

#[restrict]
impl<T: Float, const N: usize> Vector<T, N> {
    const DIMENSIONS: usize = N;

    fn splat(value: T) -> Self {
        Self([value; N])
    }

    fn dot(self, other: Self) -> T {
        (0..Self::DIMENSIONS).map(|k| self[k] * other[k]).sum()
    }

    // Has the name of a method of `std`.
    fn max(&self) -> T {
        self.0
            .iter()
            .fold(T::neg_infinity(), |best, &x| best.max(x))
    }

    fn last_mut(&mut self) -> &mut T {
        &mut self.0[N - 1]
    }
}

#[restrict]
impl<T: Float, const N: usize> Add for Vector<T, N> {
    type Output = Self;

    fn add(mut self, other: Self) -> Self::Output {
        self += &other;
        self
    }
}

#[restrict]
impl<T: Float, const N: usize> AddAssign<&Self> for Vector<T, N> {
    fn add_assign(&mut self, other: &Self) {
        for k in 0..N {
            self[k] += other[k];
        }
    }
}

#[restrict]
impl<const N: usize> Mul<Vector<f32, N>> for f32 {
    type Output = Vector<f32, N>;

    fn mul(self, vector: Vector<f32, N>) -> Self::Output {
        Vector(vector.0.map(|x| self * x))
    }
}

#[restrict]
impl<T: Float, const N: usize> Neg for Vector<T, N> {
    type Output = Self;

    fn neg(self) -> Self {
        Vector(std::array::from_fn(|k| -self[k]))
    }
}

#[restrict]
impl<T, const N: usize> Index<usize> for Vector<T, N> {
    type Output = T;

    fn index(&self, k: usize) -> &T {
        &self.0[k]
    }
}

#[restrict]
impl<T, const N: usize> IndexMut<usize> for Vector<T, N> {
    fn index_mut(&mut self, k: usize) -> &mut Self::Output {
        &mut self.0[k]
    }
}

#[restrict]
impl From<f32> for Vector<f32, 3> {
    fn from(x: f32) -> Self {
        Self([x, 0.0, 0.0])
    }
}

#[test]
fn methods_and_operators() {
    let origin = Vector([1.0, 2.0, 3.0]);
    agree!(4, |i| {
        let mut v = 0.5 * origin + -Vector::splat(i as f32) + Vector::from(4.0) + 1.0.into();
        v[i] = origin[i % 3];
        *v.last_mut() *= 2.0;
        (
            v,
            v.dot(origin),
            v.max(),
            Vector::<f64, 2>::splat(0.1).dot(Vector([1.0, 3.0])),
        )
    });
}

/// Equal if the tens are; ordered backwards.
#[derive(Clone, Copy, Debug, Element)]
struct Rough(u32);

#[restrict]
impl PartialEq for Rough {
    fn eq(&self, other: &Self) -> bool {
        self.0 / 10 == other.0 / 10
    }
}

#[restrict]
impl PartialOrd for Rough {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        (self.0 != 0).then(|| (other.0 / 10).cmp(&(self.0 / 10)))
    }
}

#[test]
fn comparisons_run_the_users_impls() {
    let values = pairs(&[Rough(0), Rough(11), Rough(19), Rough(25)]);
    agree!(16, |i| {
        let (a, b) = values[i];
        [
            a == b,
            a != b,
            a < b,
            a >= b,
            (1, Some(a)) == (1, Some(b)),
            [a, b] < [b, a],
        ]
    });
}

#[restrict]
trait Shape {
    const SIDES: u32;

    fn area(&self) -> f32;

    fn unit() -> Self;

    fn describe(&self) -> (u32, f32) {
        (Self::SIDES, self.area())
    }

    fn scaled<T: Number>(&self, factor: T) -> f32 {
        self.area() * f32::cast(factor)
    }
}

#[derive(Clone, Copy, Element)]
struct Square(f32);

#[derive(Clone, Copy, Element)]
struct Triangle(f32, f32);

#[restrict]
impl Shape for Square {
    const SIDES: u32 = 4;

    fn area(&self) -> f32 {
        self.0 * self.0
    }

    fn unit() -> Self {
        Square(1.0)
    }
}

#[restrict]
impl Shape for Triangle {
    const SIDES: u32 = 3;

    fn area(&self) -> f32 {
        self.0 * self.1 / 2.0
    }

    fn unit() -> Self {
        Self(1.0, 2.0)
    }

    fn describe(&self) -> (u32, f32) {
        (30, -self.area())
    }
}

#[restrict]
impl Triangle {
    // Hides the trait's method, except from generic code.
    fn area(&self) -> f32 {
        1000.0
    }
}

#[test]
fn traits_with_defaults_and_overrides() {
    #[restrict]
    fn compare<S: Shape>(shape: &S, other: &impl Shape) -> f32 {
        shape.area() - S::unit().area() + other.describe().1
    }

    agree!(3, |i| {
        let (square, triangle) = (Square(i as f32), Triangle(3.0, i as f32));
        let areas = [
            triangle.area(),
            Shape::area(&triangle),
            <Square as Shape>::area(&square),
            square.scaled(3_u8),
        ];
        (
            square.describe(),
            triangle.describe(),
            compare(&triangle, &square),
            areas,
        )
    });
}

#[test]
fn a_generic_trait_with_two_impls() {
    #[restrict]
    trait Weigh<T> {
        fn weight(&self, unit: T) -> f32;

        fn adjusted(&self, unit: T, adjust: impl Fn(f32) -> f32) -> f32 {
            adjust(self.weight(unit))
        }
    }

    #[restrict]
    impl Weigh<u8> for Square {
        fn weight(&self, unit: u8) -> f32 {
            self.0 * f32::from(unit)
        }
    }

    #[restrict]
    impl Weigh<bool> for Square {
        fn weight(&self, unit: bool) -> f32 {
            if unit { self.0 } else { 0.0 }
        }

        fn adjusted(&self, unit: bool, adjust: impl Fn(f32) -> f32) -> f32 {
            -adjust(self.weight(unit))
        }
    }

    agree!(2, |i| [
        Square(2.0).adjusted(i as u8, |w| w + 1.0),
        Square(2.0).adjusted(i > 0, |w| w * 3.0)
    ]);
}

#[test]
fn a_marked_trait_is_still_an_object_on_the_host() {
    #[restrict]
    trait Counted {
        fn count(&self) -> u32;
    }

    #[restrict]
    impl Counted for Square {
        fn count(&self) -> u32 {
            4
        }
    }

    let object: &dyn Counted = &Square(1.0);
    assert_eq!(agree!(1, |i| Square(0.0).count()), [object.count()]);
}

mod geometry {
    pub mod measures {
        #[amp::restrict]
        pub fn twice(x: u32) -> u32 {
            self::half(x * 4)
        }

        #[amp::restrict]
        fn half(x: u32) -> u32 {
            x / 2
        }
    }
}

#[test]
fn across_modules_and_renamed_imports() {
    use geometry::measures::{self, twice as double};
    agree!(3, |i| double(i as u32)
        + measures::twice(1)
        + self::geometry::measures::twice(2));
}

#[restrict]
impl amp_other_crate::Measured for Square {
    fn size(&self) -> f32 {
        self.0
    }
}

#[test]
fn across_crates() {
    use amp_other_crate::{Bins, Interval, Measured as _, non_negative as kept, rank};

    let values = [-1.0, 0.5, 2.5, 9.0];
    agree!(4, |i| {
        let interval = Interval::new(0.0, i as f32);
        (
            interval.side(values[i]),
            interval.doubled(),
            Square(3.0).doubled(),
            interval == Interval::new(0.0, 1.0),
            kept(&values[i..]).sum::<f32>(),
        )
    });
    everywhere(|view| {
        let (intervals, mut ranks) = ([Interval::new(0.0, 1.0), Interval::new(2.0, 3.0)], [7; 4]);
        rank(
            view,
            &Bins {
                intervals: &intervals,
            },
            &values,
            &mut ranks,
        )?;
        assert_eq!(ranks, [7, 0, 1, 2]);
        Ok(())
    });
}

#[restrict]
fn horner<T: Float, const N: usize>(coefficients: [f64; N], x: T) -> T {
    let mut sum = T::zero();
    for c in coefficients {
        sum = sum * x + T::from(c).unwrap();
    }
    (sum.abs() + T::PI())
        .sqrt()
        .mul_add(T::cast(0.5), T::epsilon())
}

#[restrict]
fn mix<T: Int>(a: T, b: T) -> (T, Option<T>, u32, Option<u8>) {
    (
        a.wrapping_mul(b) ^ (T::max_value() >> 1),
        a.checked_add(&b),
        a.min(b).count_ones() + T::BITS,
        a.to_u8(),
    )
}

#[restrict]
fn sum_of_three<T: Add<Output = T> + PartialOrd + Copy>(a: T, b: T, c: T) -> T {
    if a < b { a + b + c } else { c }
}

#[test]
fn generics() {
    fn in_generic_function<T: Float>(scale: T) {
        agree!(4, |i| horner([1.0, -2.5, 0.1], T::cast(i) * scale));
    }

    in_generic_function(0.3_f32);
    in_generic_function(0.3_f64);
    agree!(4, |i| (
        mix(i as i8 * 40, 100),
        mix(i as u64 * 100, u64::MAX),
        horner::<f32, 1>([2.0], 1.0),
        sum_of_three(i, 2, 3)
    ));
}

#[test]
fn operators_through_bounds() {
    #[restrict]
    trait Ring: Copy + Add<Output = Self> {
        fn unit() -> Self;
    }

    #[restrict]
    impl Ring for Vector<f32, 2> {
        fn unit() -> Self {
            Self::splat(1.0)
        }
    }

    #[restrict]
    fn successor<T: Ring>(x: T) -> T {
        x + T::unit()
    }

    #[restrict]
    fn ends<T: Ord + Copy>(a: T, b: T) -> (T, T, bool) {
        (a.min(b), a.max(b), a == b)
    }

    fn doubled<T: Element + amp::ops::Add + std::fmt::Debug>(x: T) {
        agree!(1, |i| x + x);
    }

    doubled(3_u8);
    doubled(Vector([1.0, 2.0]));
    agree!(3, |i| (
        successor(Vector([i as f32, 0.0])),
        ends((1, i), (1, 1)),
        ends(i, 1)
    ));
}

#[test]
fn imported_functions_are_the_ones_in_scope() {
    use std::cmp::min;
    use std::mem::{replace, swap};

    // Not `std`'s.
    #[restrict]
    fn max<T: PartialOrd + Default>(a: T, b: T) -> T {
        if a < b { T::default() } else { a }
    }

    #[restrict]
    fn square(x: usize) -> usize {
        x * x
    }

    agree!(3, |i| {
        let (mut a, mut b) = (min(i, 1), max(i, 1));
        swap(&mut a, &mut b);
        (
            replace(&mut a, 9),
            a,
            b,
            max(i as f32, 1.5),
            (0..=i).map(square).sum::<usize>(),
            <[u8; 2]>::default(),
        )
    });
}

#[test]
fn one_site_keeps_its_instantiations_apart() {
    fn constant<const K: u32>() -> Vec<u32> {
        agree!(1, |i| K + [1; 2][i])
    }

    assert_eq!([constant::<1>(), constant::<20>()], [[2], [21]]);
}

#[test]
fn recursion_through_two_functions_is_an_error_everywhere() {
    #[restrict]
    fn even(n: u32) -> bool {
        n == 0 || odd(n - 1)
    }

    #[restrict]
    fn odd(n: u32) -> bool {
        n != 0 && even(n - 1)
    }

    everywhere(|view| {
        let mut out = [false; 2];
        let error = parallel_for_each!(view, 2, |i| out[i] = even(i as u32)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Untranslatable);
        assert!(
            error
                .message()
                .starts_with("`even` is called here from inside itself"),
            "{error}"
        );
        Ok(())
    });
}
