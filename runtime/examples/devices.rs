//! Lists the OpenCL devices, or says what to install.

fn main() -> clasp::Result<()> {
    for (index, device) in clasp::Device::all()?.iter().enumerate() {
        println!("{index}: {device}");
    }
    Ok(())
}
