//! Runs the body of a test in a process of its own.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs, thread};

const IS_CHILD: &str = "CLASP_TEST_CHILD";

/// The current test, run again with only PoCL visible.
pub struct Child(Command);

impl Child {
    pub fn new() -> Self {
        let mut command = Command::new(env::current_exe().unwrap());
        command.args([&test_name(), "--exact", "--include-ignored", "--nocapture"]);
        command
            .env(IS_CHILD, "1")
            .env("OCL_ICD_VENDORS", "pocl.icd")
            .env_remove("CLASP_DEVICE");
        Self(command)
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.0.env(name, value);
        self
    }

    pub fn env_remove(mut self, name: &str) -> Self {
        self.0.env_remove(name);
        self
    }

    /// In the parent, gives the output of a child that passed. In the child, runs `body` and gives
    /// `None`.
    pub fn run(mut self, body: impl FnOnce() -> clasp::Result<()>) -> Option<Output> {
        if is_child() {
            body().unwrap();
            return None;
        }
        let output = self.0.output().unwrap();
        let [stdout, stderr] =
            [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
        assert!(
            output.status.success() && stdout.contains("1 passed"),
            "{}\n{stdout}\n{stderr}",
            output.status
        );
        Some(output)
    }
}

pub fn is_child() -> bool {
    env::var_os(IS_CHILD).is_some()
}

/// The current test's own folder, which starts empty in the parent.
pub fn scratch() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(test_name().replace("::", "-"));
    if !is_child() && folder.exists() {
        fs::remove_dir_all(&folder).unwrap();
    }
    fs::create_dir_all(&folder).unwrap();
    folder
}

fn test_name() -> String {
    thread::current().name().unwrap().to_owned()
}
