//! A peer in a process of its own, which times a job whenever its turn comes.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, Result, bail};

/// The environment as the program got it. Some OpenCL loaders cut `OCL_ICD_FILENAMES` short in place.
static ENVIRONMENT: LazyLock<Vec<(OsString, OsString)>> =
    LazyLock::new(|| std::env::vars_os().collect());

/// It answers each line on its standard input with a time in seconds.
pub struct Peer {
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl Peer {
    /// Must come before the first use of OpenCL, for peers to find the same drivers.
    pub fn keep_environment() {
        LazyLock::force(&ENVIRONMENT);
    }

    /// Starts `command`, and tries it with `request`.
    pub fn start(command: &mut Command, request: &str) -> Result<Self> {
        let mut process = command
            .envs(ENVIRONMENT.iter().cloned())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot start {}", command.get_program().display()))?;
        let replies = BufReader::new(process.stdout.take().expect("it is piped"));
        let mut peer = Self { process, replies };
        peer.time(request)?;
        Ok(peer)
    }

    pub fn time(&mut self, request: &str) -> Result<Duration> {
        let requests = self.process.stdin.as_mut().expect("it is piped");
        let mut reply = String::new();
        if writeln!(requests, "{request}").is_ok() && self.replies.read_line(&mut reply)? > 0 {
            return Ok(Duration::try_from_secs_f64(reply.trim().parse()?)?);
        }
        let mut log = String::new();
        let errors = self.process.stderr.as_mut().expect("it is piped");
        errors.read_to_string(&mut log)?;
        bail!("{}", log.lines().last().unwrap_or("it ended"))
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        // Waiting closes its input, on which it ends and frees the device's memory.
        let _ = self.process.wait();
    }
}
