//! `cargo amp cache`

use std::io::Write;

use amp_runtime::build::Shelf;
use anyhow::Context;
use indicatif::{HumanBytes, HumanDuration};

const SHELVES: [(&str, Shelf); 3] = [
    ("kernels", Shelf::Kernels),
    ("reports", Shelf::Reports),
    ("drivers", Shelf::Drivers),
];

#[derive(Clone, Copy, clap::Subcommand)]
pub enum Action {
    /// List every file, the least recently used first
    List,
    /// Remove every built kernel and report, and what is known of the drivers
    Clear,
}

pub fn run(action: Option<Action>, out: &mut impl Write) -> anyhow::Result<()> {
    let mut table = crate::table(match action {
        None => &["CACHE", "FILES", "SIZE", "LIMIT", "FOLDER"],
        Some(Action::List) => &["SIZE", "UNUSED FOR", "FILE"],
        Some(Action::Clear) => &["CACHE", "FILES REMOVED", "SIZE"],
    });
    for (name, shelf) in SHELVES {
        let entries = shelf
            .entries()
            .with_context(|| format!("cannot read the cache of {name}"))?;
        let size = HumanBytes(entries.iter().map(|entry| entry.size).sum());
        let summary = [name.to_owned(), entries.len().to_string(), size.to_string()];
        match action {
            None => {
                let rest = [
                    HumanBytes(shelf.limit()).to_string(),
                    shelf.path()?.display().to_string(),
                ];
                table.add_row([&summary[..], &rest].concat())
            }
            Some(Action::List) => table.add_rows(entries.iter().map(|entry| {
                let age = HumanDuration(entry.used.elapsed().unwrap_or_default());
                [
                    HumanBytes(entry.size).to_string(),
                    age.to_string(),
                    entry.path.display().to_string(),
                ]
            })),
            Some(Action::Clear) => {
                shelf
                    .shrink_to(0)
                    .with_context(|| format!("cannot clear the cache of {name}"))?;
                table.add_row(summary)
            }
        };
    }
    Ok(writeln!(out, "{}", table.trim_fmt())?)
}
