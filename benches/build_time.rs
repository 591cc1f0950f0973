//! How much longer a crate of 100 kernels takes to build than the same closures without the macro.
//! With the argument `long`, how the time grows with one kernel's length.
//! It runs `cargo`, and needs this checkout and Linux.

use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::Command;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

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

#[derive(Clone, Copy, Debug)]
enum Crate {
    Library,
    Program,
}

/// A crate in which `run` makes a loop of each closure.
fn source(kind: Crate, run: impl Fn(&str) -> String) -> String {
    let mut source = String::new();
    for (k, body) in BODIES.iter().cycle().take(KERNELS).enumerate() {
        let statement = run(&format!("|i| {}", body.replace('K', &(k + 1).to_string())));
        source += &format!(
            "#[inline(never)] pub fn k{k}(a: f32, n: usize, x: &[f32], y: &mut [f32]) {{ {statement} }}\n"
        );
    }
    if let Crate::Program = kind {
        let calls: String = (0..KERNELS)
            .map(|k| format!("k{k}(n as f32, n, &x, &mut y);"))
            .collect();
        source += &format!(
            "fn main() {{ let n = std::env::args().count(); let (x, mut y) = (vec![1.0; n * n], vec![0.0; n]); {calls} println!(\"{{y:?}}\"); }}"
        );
    }
    source
}

/// The processor time of this process's finished children, in seconds.
fn children_time() -> Result<f64> {
    let status = fs::read_to_string("/proc/self/stat")?;
    let (_, fields) = status.rsplit_once(") ").ok_or("no process name")?;
    let ticks = fields.split(' ').skip(13).take(2).map(str::parse::<f64>);
    Ok(ticks.sum::<std::result::Result<f64, _>>()? / 100.0)
}

/// The processor time of one `cargo build`.
fn build(folder: &Path, arguments: &[&str]) -> Result<f64> {
    let start = children_time()?;
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(["build", "--quiet"])
        .args(arguments)
        .current_dir(folder);
    cargo
        .env("CARGO_INCREMENTAL", "0")
        .env("CARGO_TARGET_DIR", folder.join("target"));
    match cargo.status()?.success() {
        true => Ok(children_time()? - start),
        false => Err("the crate does not build".into()),
    }
}

/// The median time to build `source` from nothing but its dependencies, less cargo's own.
fn build_time(folder: &Path, kind: Crate, profile: &str, source: &str, runs: usize) -> Result<f64> {
    let (file, target) = match kind {
        Crate::Library => ("src/library.rs", "--lib"),
        Crate::Program => ("src/program.rs", "--bins"),
    };
    let (arguments, mut times) = ([target, "--profile", profile], Vec::new());
    for other in ["src/library.rs", "src/program.rs"] {
        fs::write(folder.join(other), "")?;
    }
    // This builds the dependencies.
    build(folder, &["--lib", "--profile", profile])?;
    for _ in 0..runs {
        fs::write(folder.join(file), source)?;
        times.push(build(folder, &arguments)? - build(folder, &arguments)?);
    }
    times.sort_by(f64::total_cmp);
    Ok(times[runs / 2])
}

/// A program with one closure of about so many `lines`, in nests of eight loops with jumps.
fn long_source(lines: usize, run: impl Fn(&str) -> String) -> String {
    const DEPTH: usize = 8;
    let mut body = String::new();
    for nest in 0..lines / (5 * DEPTH) {
        body += &format!("let mut t = s ^ {nest};\n");
        for d in 0..DEPTH {
            body += &format!(
                "'l{d}: for k in 0..x[(i + {d}) % n] % 2 + 1 {{
                 if (s ^ k) % 11 == {d} {{ continue 'l{}; }}
                 t = t.wrapping_mul(31).wrapping_add(x[(i + k as usize + {nest}) % n]);\n",
                d / 2
            );
        }
        for d in (0..DEPTH).rev() {
            body += &format!("if t % 97 == {d} {{ break 'l{d}; }} s = s.rotate_left(3) ^ t;\n}}\n");
        }
    }
    let statement = run(&format!("|i| {{ let mut s = x[i];\n{body} y[i] = s; }}"));
    format!("fn main() {{ let (n, x, mut y) = (4_usize, [0_u32, 1, 2, 3], [0; 4]); {statement} }}")
}

fn plain_loop(closure: &str) -> String {
    format!("(0..n).for_each({closure});")
}

fn launch(closure: &str) -> String {
    format!("amp::parallel_for_each!(n, {closure}).unwrap();")
}

fn time_long_kernels(folder: &Path) -> Result<()> {
    println!("One kernel in a debug program; processor seconds\n");
    println!(
        "| Lines | With the macro | The plain closure | First launch on `host` |\n|---|---|---|---|"
    );
    for lines in [400, 4000] {
        let time = |source: String| build_time(folder, Crate::Program, "dev", &source, 1);
        let without = time(long_source(lines, plain_loop))?;
        let (with, start) = (time(long_source(lines, launch))?, children_time()?);
        let mut program = Command::new(folder.join("target/debug/program"));
        if !program.env("AMP_ACCELERATOR", "host").status()?.success() {
            return Err("the kernel does not run".into());
        }
        let first_launch = children_time()? - start;
        println!("| {lines} | {with:.1} | {without:.1} | {first_launch:.2} |");
    }
    Ok(())
}

fn main() -> Result<()> {
    let (checkout, folder) = (
        Path::new(env!("CARGO_MANIFEST_DIR")),
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("build-time"),
    );
    fs::create_dir_all(folder.join("src"))?;
    let manifest = format!(
        "package = {{ name = 'kernels', edition = '2024' }}
         lib.path = 'src/library.rs'
         bin = [{{ name = 'program', path = 'src/program.rs' }}]
         dependencies.amp-rs.path = {checkout:?}
         [workspace]"
    );
    fs::write(folder.join("Cargo.toml"), manifest)?;
    fs::copy(checkout.join("Cargo.lock"), folder.join("Cargo.lock"))?;

    if std::env::args().any(|argument| argument == "long") {
        return time_long_kernels(&folder);
    }
    println!("{KERNELS} kernels; processor seconds, the median of {RUNS} builds\n");
    println!(
        "| Crate | Profile | With the macro | Plain closures | Ratio |\n|---|---|---|---|---|"
    );
    for kind in [Crate::Library, Crate::Program] {
        let (plain, kernels) = (source(kind, plain_loop), source(kind, launch));
        for profile in ["dev", "release"] {
            let without = build_time(&folder, kind, profile, &plain, RUNS)?;
            let with = build_time(&folder, kind, profile, &kernels, RUNS)?;
            println!(
                "| {kind:?} | {profile} | {with:.2} | {without:.2} | {:.1} |",
                with / without
            );
        }
    }
    Ok(())
}
