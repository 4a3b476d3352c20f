//! Programs that run on a real device, chosen by `CLASP_DEVICE`. They pass on every driver.

mod buffers;
mod futures;
mod images;
mod layouts;
mod options;
mod parameters;
mod sources;
mod vectors;
