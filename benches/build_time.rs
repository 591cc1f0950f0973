//! How much longer a crate of 100 kernels takes to build than the same closures without the macro.
//! It runs `cargo`, and needs this checkout.

use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

const KERNELS: usize = 100;
const RUNS: usize = 5;

/// Bodies of the sizes that users write. `K` makes each copy different.
const BODIES: [&str; 5] = [
    "y[i] += a * x[i] + K.0",
    "if i > 0 && i + 1 < n { y[i] = x[i] + a * (x[i - 1] - K.0 * x[i] + x[i + 1]); }",
    "{ let mut sum = 0.0; for k in 0..n { sum += x[i * n + k] * x[k]; } y[i] = sum * a + K.0; }",
    "{ let d = (x[i] * x[i] + a).sqrt(); y[i] = if d > K.0 { (-d).exp() } else { d.max(0.5).ln() }; }",
    "{ let (mut re, mut im, mut turns) = (0.0, 0.0, 0_u32);
       while re * re + im * im < 4.0 && turns < K { (re, im) = (re * re - im * im + x[i], 2.0 * re * im + a); turns += 1; }
       y[i] = turns as f32; }",
];

/// A program in which `run` makes a loop of each closure.
fn program(run: impl Fn(&str) -> String) -> String {
    let mut source = String::new();
    for (k, body) in BODIES.iter().cycle().take(KERNELS).enumerate() {
        let statement = run(&format!("|i| {}", body.replace('K', &(k + 1).to_string())));
        source += &format!(
            "#[inline(never)] fn k{k}(a: f32, n: usize, x: &[f32], y: &mut [f32]) {{ {statement} }}\n"
        );
    }
    let calls: String = (0..KERNELS)
        .map(|k| format!("k{k}(n as f32, n, &x, &mut y);"))
        .collect();
    source
        + &format!(
            "fn main() {{ let n = std::env::args().count(); let (x, mut y) = (vec![1.0; n * n], vec![0.0; n]); {calls} println!(\"{{y:?}}\"); }}"
        )
}

/// The least time to build the program from nothing but its dependencies, in seconds.
fn build_time(folder: &Path, source: &str, arguments: &[&str]) -> Result<f64, Box<dyn Error>> {
    let mut least = f64::INFINITY;
    for _ in 0..=RUNS {
        fs::write(folder.join("src/main.rs"), source)?;
        let start = Instant::now();
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args(arguments)
            .arg("--quiet")
            .current_dir(folder)
            .env("CARGO_INCREMENTAL", "0");
        if !cargo
            .env("CARGO_TARGET_DIR", folder.join("target"))
            .status()?
            .success()
        {
            return Err("the program does not build".into());
        }
        least = least.min(start.elapsed().as_secs_f64());
    }
    Ok(least)
}

fn main() -> Result<(), Box<dyn Error>> {
    let (checkout, folder) = (
        Path::new(env!("CARGO_MANIFEST_DIR")),
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("build-time"),
    );
    fs::create_dir_all(folder.join("src"))?;
    let manifest = format!(
        "[package]\nname = \"kernels\"\nedition = \"2024\"\n[dependencies]\namp-rs.path = {checkout:?}\n[workspace]\n"
    );
    fs::write(folder.join("Cargo.toml"), manifest)?;
    fs::copy(checkout.join("Cargo.lock"), folder.join("Cargo.lock"))?;

    let plain = program(|closure| format!("(0..n).for_each({closure});"));
    let kernels = program(|closure| format!("amp::parallel_for_each!(n, {closure}).unwrap();"));
    // Linking the runtime costs the same for one kernel as for a hundred.
    let one_kernel = plain.replace(
        "fn main() {",
        "fn main() { amp::parallel_for_each!(1, |_| {}).unwrap();",
    );
    println!("{KERNELS} kernels; seconds, the least of {RUNS} builds");
    for arguments in [&["build"][..], &["build", "--release"]] {
        let with = build_time(&folder, &kernels, arguments)?;
        println!("cargo {}: {with:.2} with the macro", arguments.join(" "));
        for (name, source) in [
            ("plain closures", &plain),
            ("the same, and linking amp", &one_kernel),
        ] {
            let without = build_time(&folder, source, arguments)?;
            println!("  {name:26} {without:.2}, ratio {:.1}", with / without);
        }
    }
    Ok(())
}
