//! PyTorch as a peer: a Python process that times its job whenever its turn comes.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clasp::Queue;

pub struct PyTorch {
    python: Child,
    replies: BufReader<ChildStdout>,
}

impl PyTorch {
    /// Starts one of the jobs of pytorch.py, on the same device as `gpu`.
    pub fn start(gpu: &Queue, job: &str, size: usize, repeats: usize) -> Result<Self> {
        let mut python = Command::new("python3")
            .args(["-c", include_str!("pytorch.py"), gpu.device().name(), job])
            .args([size, repeats].map(|number| number.to_string()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .context("cannot start python3")?;
        let replies = BufReader::new(python.stdout.take().expect("it is piped"));
        let mut peer = Self { python, replies };
        peer.time()?;
        Ok(peer)
    }

    pub fn time(&mut self) -> Result<Duration> {
        let requests = self.python.stdin.as_mut().expect("it is piped");
        let mut reply = String::new();
        if writeln!(requests).is_ok() && self.replies.read_line(&mut reply)? > 0 {
            return Ok(Duration::try_from_secs_f64(reply.trim().parse()?)?);
        }
        let mut log = String::new();
        self.python
            .stderr
            .as_mut()
            .expect("it is piped")
            .read_to_string(&mut log)?;
        bail!("{}", log.lines().last().unwrap_or("python3 ended"))
    }
}

impl Drop for PyTorch {
    fn drop(&mut self) {
        // Waiting closes its input, on which it ends and frees the device's memory.
        let _ = self.python.wait();
    }
}
