//! Tests that need a process of their own: for its environment, its drivers or its exit.
//!
//! They run on PoCL, on Linux.
#![cfg(target_os = "linux")]

mod adaptation;
mod cache;
mod child;
mod devices;
mod endurance;
mod events;
mod exit;
mod fork;
mod injection;
mod launches;
mod layer;
#[path = "../listener.rs"]
mod listener;
mod locale;
mod migration;
mod overlap;
mod profile;
mod setup;
mod tuning;
mod vendors;
