//! `cargo amp devices`

use std::io::Write;

use amp::Accelerator;
use indicatif::HumanBytes;
use serde::Serialize;

#[derive(Serialize)]
struct Listing {
    accelerators: Vec<Row>,
    problems: Vec<String>,
}

#[derive(Serialize)]
struct Row {
    path: String,
    name: &'static str,
    kind: String,
    default: bool,
    platform: Option<&'static str>,
    driver: Option<&'static str>,
    memory: Option<u64>,
    max_allocation: Option<u64>,
    f64: bool,
    f32_subnormals: bool,
    shares_host_memory: bool,
}

fn listing() -> Listing {
    let default = Accelerator::default();
    let describe = |accelerator: Accelerator| Row {
        path: accelerator.device_path(),
        name: accelerator.description(),
        kind: format!("{:?}", accelerator.kind()).to_lowercase(),
        default: default
            .as_ref()
            .is_ok_and(|default| *default == accelerator),
        platform: accelerator.platform(),
        driver: accelerator.driver_version(),
        memory: accelerator.memory(),
        max_allocation: accelerator.max_allocation(),
        f64: accelerator.supports_double_precision(),
        f32_subnormals: accelerator.supports_f32_subnormals(),
        shares_host_memory: accelerator.supports_cpu_shared_memory(),
    };
    let mut problems: Vec<_> = Accelerator::unusable()
        .iter()
        .map(ToString::to_string)
        .collect();
    problems.extend(
        default
            .as_ref()
            .err()
            .map(|error| format!("AMP_ACCELERATOR: {}", error.message())),
    );
    Listing {
        accelerators: Accelerator::all().into_iter().map(describe).collect(),
        problems,
    }
}

pub fn run(json: bool, out: &mut impl Write) -> anyhow::Result<()> {
    let listing = listing();
    if json {
        return Ok(writeln!(
            out,
            "{}",
            serde_json::to_string_pretty(&listing)?
        )?);
    }
    let mut table = crate::table(&[
        "PATH", "KIND", "NAME", "PLATFORM", "DRIVER", "MEMORY", "F64",
    ]);
    for row in &listing.accelerators {
        let path = format!(
            "{}{}",
            row.path,
            if row.default { " (default)" } else { "" }
        );
        let memory = row
            .memory
            .map_or("-".into(), |bytes| HumanBytes(bytes).to_string());
        let [platform, driver] = [row.platform, row.driver].map(|text| text.unwrap_or("-"));
        table.add_row([
            path.as_str(),
            &row.kind,
            row.name,
            platform,
            driver,
            &memory,
            if row.f64 { "yes" } else { "no" },
        ]);
    }
    writeln!(out, "{}", table.trim_fmt())?;
    for problem in &listing.problems {
        writeln!(out, "note: {problem}; `cargo amp doctor` says more")?;
    }
    Ok(())
}
