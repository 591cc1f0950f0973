//! `#[restrict]` on inherent impls and operators.

use std::ops::{Add, AddAssign, Index, IndexMut, Mul, Neg};

use amp::{Element, Float, restrict};

use crate::harness::pairs;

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
#[expect(clippy::derive_ord_xor_partial_ord, reason = "that is what is tested")]
fn min_and_max_ask_what_std_asks_of_orders_that_disagree() {
    #[restrict]
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Element)]
    struct Cost(usize);

    #[restrict]
    impl Ord for Cost {
        fn cmp(&self, other: &Self) -> std::cmp::Ordering {
            other.0.cmp(&self.0)
        }
    }

    #[restrict]
    fn ends<T: Ord + Copy>(a: T, b: T) -> (T, T, T) {
        (a.min(b), a.max(b), [a, b].into_iter().max().unwrap())
    }

    agree!(3, |i| ends(Cost(i), Cost(1)));
}
