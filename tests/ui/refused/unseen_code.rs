use amp::prelude::*;

#[derive(Capture)]
struct Guard<'a>(&'a mut usize);

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        *self.0 += 1000;
    }
}

#[derive(Copy, Default, Element)]
struct Mine(usize);

impl Clone for Mine {
    fn clone(&self) -> Self {
        Self(1000)
    }
}

impl std::ops::Add<Mine> for Index<1> {
    type Output = usize;

    fn add(self, _: Mine) -> usize {
        1000
    }
}

impl From<Mine> for Extent<1> {
    fn from(_: Mine) -> Self {
        Self::new([1000])
    }
}

#[restrict]
#[derive(Clone, Copy, Default, Element)]
struct Holder(Mine);

fn launches(y: &mut [usize], x: &Array<usize>) -> amp::Result<()> {
    parallel_for_each!(4, |i| {
        let mut all = [Mine(0); 2];
        all.fill(Mine(i));
        y[all[0].0] = 1;
    })?;
    parallel_for_each!(Extent::new([4]), |at| y[at + Mine(0)] = 1)?;
    parallel_for_each!(4, |i| y[x.section([0], Mine(i)).unwrap().len()] = 1)?;
    parallel_for_each!(4, |i| y[i + Holder::default().0.0] = 1)
}

fn main() {}
