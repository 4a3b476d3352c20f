//! Programs that run on a real device, chosen by `CLASP_DEVICE`. They pass on every driver.

mod applications;
mod buffers;
mod emitted;
mod faults;
mod futures;
mod group_sizes;
mod images;
mod launch;
mod layouts;
mod model;
mod oclgrind;
mod options;
mod order;
mod parameters;
mod private_memory;
mod sources;
mod threads;
mod unusual_types;
mod vectors;
