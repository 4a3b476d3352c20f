//! Has the driver build emitted text, or load the binary of an earlier build.

use std::io;
use std::time::Instant;

use clasp_backend::Text;
use clasp_frontend::diagnostic::Diagnostic;
use clasp_frontend::options::Standard;

use super::{Checked, log, rejection};
use crate::cache::{Cache, Key};
use crate::driver::program::Program;
use crate::{Device, Error, Result, Version, queue};

impl Checked {
    /// Builds `text`, which the back end made of this source.
    /// A driver's compiler recurses as deeply as ours, so call this on a large stack.
    pub fn build(&self, device: &Device, text: Result<Text, Diagnostic>) -> Result<Program> {
        let text = &text.map_err(|error| rejection(device, &[error], &self.sources))?;
        let versions = &device.info().c_versions;
        let has = |major| versions.iter().any(|version| version.major == major);
        let standard = match self.options.standard {
            old if old < Standard::Cl20 && device.quirks().needs_opencl_c_3 => Standard::Cl30,
            // `-cl-std` has no value for 1.0, and what the front end accepts as 1.0 is valid 1.1.
            Standard::Cl10 => Standard::Cl11,
            // The text is preprocessed, and 3.1 adds only functions that 3.0 has as extensions.
            Standard::Cl31 if !versions.contains(&Version { major: 3, minor: 1 }) => Standard::Cl30,
            standard => standard,
        };
        match self.build_as(standard, device, text) {
            // A driver that skips 2.0 may take the flag, and then lack functions that it has in 3.0.
            Err(error @ Error::Build { .. }) if standard == Standard::Cl20 && !has(2) && has(3) => {
                self.build_as(Standard::Cl30, device, text).or(Err(error))
            }
            result => result,
        }
    }

    fn build_as(&self, standard: Standard, device: &Device, text: &Text) -> Result<Program> {
        let is_worth_caching = !(text.is_large && device.quirks().compiles_again_for_binary);
        let (text, flags) = (&text.code, &text.flags);
        let start = Instant::now();
        // Warnings would be about the emitted text, and some drivers print them to stderr.
        let options = format!("-cl-std={standard} -w {flags}");
        let options = options.trim_end();
        let (source, device_name) = (&self.name, &device.info().name);

        let cache = Cache::programs().map(|cache| (cache, Key::new(device, [options, text])));
        if let Some(binary) = cache.as_ref().and_then(|(cache, key)| cache.get(key)) {
            match load(device, &binary, options) {
                Ok(program) => {
                    let time = start.elapsed();
                    tracing::debug!(source, device = device_name, ?time, "program cache hit");
                    return Ok(program);
                }
                Err(error) => tracing::debug!(source, %error, "the driver refused a cached binary"),
            }
        }

        let program = Program::from_source(device.context()?, text)?;
        match program.build(device.handle(), options) {
            Err(failure @ Error::Driver { status, .. }) => Err(Error::Build {
                program: source.clone(),
                device: device_name.clone(),
                status,
                log: log::at_source_lines(
                    &program.log(device.handle()).map_err(|_| failure)?,
                    text,
                ),
            }),
            other => other,
        }?;
        let time = start.elapsed();
        tracing::info!(source, device = device_name, ?time, "built a program");
        if let Some((cache, key)) = cache.filter(|_| is_worth_caching) {
            cache.put(&key, &|| {
                program.binary(device.handle()).map_err(io::Error::other)
            });
        }
        queue::wait_first_at_exit();
        Ok(program)
    }
}

fn load(device: &Device, binary: &[u8], options: &str) -> Result<Program> {
    // SAFETY: the cache vouches that this user stored these very bytes, which this driver made
    // of the same text and options.
    let program = unsafe { Program::from_binary(device.context()?, device.handle(), binary) }?;
    program.build(device.handle(), options)?;
    Ok(program)
}
