//! What every topic shares: interleaved timing, and the table.
//!
//! A topic makes a [`Comparison`] for each job, adds clasp and then its peers, and hands it to
//! [`Bench::run`].

mod comparison;
mod peer;
mod samples;
mod table;

pub use comparison::{Comparison, Work};
pub use peer::Peer;

use anyhow::Result;
use clasp::{Device, DeviceKind};
use serde_json::{Value, json};
use std::fmt::Display;

/// One run of the benchmarks. Rows are printed as soon as they are measured.
pub struct Bench {
    is_small: bool,
    notes: Vec<String>,
    absent: Vec<String>,
    device: String,
    rows: Vec<Value>,
}

impl Bench {
    pub fn start(device: &Device, is_small: bool) -> Self {
        let info = device.info();
        let is_small = is_small || info.kind != DeviceKind::Gpu;
        println!("Device: {}, driver {}\n", info.name, info.driver_version);
        println!("{}", table::HEADER);
        Self {
            is_small,
            notes: Vec::new(),
            absent: Vec::new(),
            device: info.name.clone(),
            rows: Vec::new(),
        }
    }

    /// Chooses between a size that fills a GPU and one that a CPU finishes quickly.
    pub fn size<T>(&self, on_gpu: T, on_cpu: T) -> T {
        if self.is_small { on_cpu } else { on_gpu }
    }

    /// Times the contenders and prints a row for each.
    pub fn run(&mut self, comparison: Comparison) -> Result<()> {
        self.ratios(comparison).map(drop)
    }

    /// Does what [`run`](Self::run) does, and gives the last column.
    pub fn ratios(&mut self, comparison: Comparison) -> Result<Vec<f64>> {
        let measured = comparison.measure()?;
        print!("{}", table::rows(&measured));
        for (position, (contender, samples)) in measured.contenders.iter().enumerate() {
            self.rows.push(json!({
                "benchmark": measured.name,
                "contender": contender,
                "seconds": samples.median(),
                "spread": samples.spread(),
                "ratio": (position > 0).then(|| samples.ratio_to(&measured.contenders[0].1)),
            }));
        }
        let (ours, peers) = (&measured.contenders[0].1, &measured.contenders[1..]);
        Ok(peers.iter().map(|(_, peer)| peer.ratio_to(ours)).collect())
    }

    /// Adds a sentence under the table.
    pub fn note(&mut self, note: String) {
        self.notes.push(note);
    }

    /// Gives a peer that could be loaded, or notes under the table why it could not.
    pub fn peer<T>(&mut self, name: &str, loaded: Result<T>) -> Option<T> {
        loaded
            .map_err(|error| self.absent(name, format!("{error:#}")))
            .ok()
    }

    /// Notes under the table that a peer, or a whole benchmark, cannot run here.
    pub fn absent(&mut self, name: &str, reason: impl Display) {
        let note = format!("{name}: {reason}");
        if !self.absent.contains(&note) {
            self.absent.push(note);
        }
    }

    /// Prints the notes under the table, and gives the table as data.
    pub fn finish(self) -> Value {
        println!("\n{}", table::LEGEND);
        for note in &self.notes {
            println!("\n{note}");
        }
        if !self.absent.is_empty() {
            println!("\nAbsent:\n");
        }
        for note in &self.absent {
            println!("- {note}");
        }
        json!({ "device": self.device, "rows": self.rows })
    }
}
