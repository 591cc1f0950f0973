//! The mistakes that `docs/debugging.md` walks through. Name one of them: `race`, `stencil`,
//! `index`, `slow`, or its cure, `fast`.

use amp::prelude::*;

fn race() -> amp::Result<()> {
    let (text, mut counts) = (b"hello".repeat(20), vec![0_u32; 256]);
    parallel_for_each!(text.len(), |i| {
        let seen = counts[text[i] as usize];
        counts[text[i] as usize] = seen + 1;
    })
}

fn stencil() -> amp::Result<()> {
    let mut heat = vec![1.0_f32; 100];
    parallel_for_each!(1..99, |i| heat[i] = (heat[i - 1] + heat[i + 1]) / 2.0)
}

fn index() -> amp::Result<()> {
    let (prices, gap) = (vec![10, 12, 11, 15], 1);
    let mut gains = vec![0; prices.len()];
    parallel_for_each!(gains.len(), |day| {
        let later = day + gap;
        gains[day] = prices[later] - prices[day];
    })
}

const LEN: usize = 1 << 24;

fn slow() -> amp::Result<()> {
    let (force, mut speed) = (vec![1.0_f32; LEN], vec![0.0_f32; LEN]);
    for _ in 0..100 {
        parallel_for_each!(LEN, |i| speed[i] += 0.5 * force[i])?;
    }
    assert_eq!(speed[7], 50.0);
    Ok(())
}

fn fast() -> amp::Result<()> {
    let (force, mut speed) = (vec![1.0_f32; LEN], vec![0.0_f32; LEN]);
    let force = ArrayView::new(LEN, &force)?;
    let mut speed = ArrayViewMut::new(LEN, &mut speed)?;
    for _ in 0..100 {
        parallel_for_each!(LEN, |i| speed[i] += 0.5 * force[i])?;
    }
    assert_eq!(speed[7], 50.0);
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    match std::env::args().nth(1).as_deref() {
        Some("race") => race()?,
        Some("stencil") => stencil()?,
        Some("index") => index()?,
        Some("slow") => slow()?,
        Some("fast") => fast()?,
        _ => Err("name one of race, stencil, index, slow and fast")?,
    }
    Ok(())
}
