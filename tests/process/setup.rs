//! Machines that lack something, and the choice of a device.

use std::fs;

use clasp::{Device, Error, Queue};

use crate::child::{Child, scratch};

fn fails_with_advice(child: Child, is_expected: fn(&Error) -> bool) {
    child.run(|| {
        let error = Queue::new().unwrap_err();
        assert!(is_expected(&error), "{error}");
        assert!(error.to_string().contains("apt install"), "{error}");
        Ok(())
    });
}

#[test]
fn no_library_says_what_to_install() {
    // The dynamic loader gives up at the first file of the right name.
    let hiding = scratch();
    for name in ["libOpenCL.so.1", "libOpenCL.so"] {
        fs::write(hiding.join(name), "").unwrap();
    }
    let child = Child::new().env("LD_LIBRARY_PATH", hiding);
    fails_with_advice(child, |error| matches!(error, Error::NoLibrary));
}

#[test]
fn no_platform_says_what_to_install() {
    let child = Child::new().env("OCL_ICD_VENDORS", scratch());
    fails_with_advice(child, |error| matches!(error, Error::NoPlatform));
}

#[test]
fn no_device_says_what_to_install() {
    fails_with_advice(
        Child::new().env("POCL_DEVICES", "none"),
        |error| matches!(error, Error::NoDevice { platforms, .. } if platforms == &["Portable Computing Language"]),
    );
}

fn with_two_devices(choice: &str) -> Child {
    Child::new()
        .env("POCL_DEVICES", "basic pthread")
        .env("CLASP_DEVICE", choice)
}

#[test]
fn a_missing_device_lists_the_others() {
    with_two_devices("7").run(|| {
        let message = Queue::new().unwrap_err().to_string();
        assert!(
            message.starts_with("CLASP_DEVICE=7 matches no device"),
            "{message}"
        );
        let devices = Device::all()?;
        let listed = format!("\n  0: {}\n  1: {}", devices[0], devices[1]);
        assert!(message.contains(&listed), "{message}");
        Ok(())
    });
}

#[test]
fn a_device_is_chosen_by_index_or_name() {
    // The names differ between versions of PoCL. The first two parts tell its devices apart.
    let devices = Device::all().unwrap();
    let pocl = devices
        .iter()
        .find(|device| device.info().platform.starts_with("Portable"));
    let parts: Vec<_> = pocl.unwrap().name().split('-').take(2).collect();
    for choice in ["1", &parts.join("-").to_uppercase()] {
        with_two_devices(choice).run(|| {
            assert_eq!(Queue::new()?.device(), &Device::all()?[1]);
            Ok(())
        });
    }
}
