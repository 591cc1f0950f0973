//! Measures amp beside its peers, in one run, on random data, with every result checked.
//!
//! `cargo bench --bench peers -- [section]...` runs the named sections, or all of them. The device
//! is the default accelerator, or the best OpenCL device if that is `host`.

mod algorithms;
mod bandwidth;
mod chains;
mod copies;
mod cuda;
mod debugging;
mod groups;
mod host;
mod launches;
mod measure;
mod memory;
mod raw;
mod startup;
mod streaming;
mod suite;
mod textures;
mod tiles;
mod transfers;
mod wide;

use amp::{Accelerator, AcceleratorKind};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

enum Section {
    Host(fn() -> Result),
    Device(fn(Accelerator) -> Result),
}

const SECTIONS: [(&str, Section); 22] = [
    ("startup", Section::Device(startup::run)),
    ("bandwidth", Section::Device(bandwidth::run)),
    ("transfers", Section::Device(transfers::run)),
    ("streaming", Section::Device(streaming::run)),
    ("copies", Section::Device(copies::run)),
    ("launches", Section::Device(launches::run)),
    ("profiler", Section::Device(debugging::run)),
    ("reference", Section::Host(debugging::on_reference)),
    ("chains", Section::Device(chains::run)),
    ("tiles", Section::Device(tiles::run)),
    ("textures", Section::Device(textures::run)),
    ("suite", Section::Device(suite::round)),
    ("suite-odd", Section::Device(suite::odd)),
    ("suite-fast", Section::Device(suite::fast)),
    ("suite-others", Section::Device(suite::others)),
    ("groups", Section::Device(groups::run)),
    ("algorithms", Section::Device(algorithms::run)),
    ("algorithms-memory", Section::Device(memory::run)),
    ("algorithms-host", Section::Host(algorithms::on_host)),
    ("suite-host", Section::Host(suite::on_host)),
    ("host", Section::Host(host::run)),
    ("wide", Section::Host(wide::run)),
];

fn device() -> amp::Result<Option<Accelerator>> {
    let is_device = |accelerator: &Accelerator| accelerator.kind() != AcceleratorKind::Host;
    Ok([Accelerator::default()?]
        .into_iter()
        .chain(Accelerator::all())
        .find(is_device))
}

fn main() -> Result {
    let arguments: Vec<String> = std::env::args()
        .skip(1)
        .filter(|argument| argument != "--bench")
        .collect();
    if let Some((startup::CHILD, rest)) = arguments
        .split_first()
        .map(|(first, rest)| (first.as_str(), rest))
    {
        return startup::child(rest);
    }
    std::sync::LazyLock::force(&startup::FIRST_ENVIRONMENT);
    let names = SECTIONS.map(|(name, _)| name);
    if let Some(unknown) = arguments
        .iter()
        .find(|argument| !names.contains(&argument.as_str()))
    {
        return Err(format!(
            "there is no section {unknown}; choose from {}",
            names.join(", ")
        )
        .into());
    }
    for (name, section) in SECTIONS {
        if !arguments.is_empty() && !arguments.iter().any(|argument| argument == name) {
            continue;
        }
        match section {
            Section::Host(run) => {
                println!("\n## {name}, on {} threads", rayon::current_num_threads());
                run()?;
            }
            Section::Device(run) => match device()? {
                Some(device) => {
                    println!("\n## {name}, on {device}");
                    run(device)?;
                }
                None => println!("\n## {name}: skipped, because there is no OpenCL device"),
            },
        }
    }
    Ok(())
}
