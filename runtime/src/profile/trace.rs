//! `CLASP_PROFILE`: a timeline in Chrome's trace format, and a table at exit.

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use clasp_frontend::sort;

use super::Label;
use super::timer::Timed;
use crate::driver;
use crate::sync::lock;

/// The process's trace, if `CLASP_PROFILE` asks for one.
pub(crate) fn trace() -> Option<&'static Trace> {
    static TRACE: OnceLock<Option<Trace>> = OnceLock::new();
    TRACE.get_or_init(Trace::from_environment).as_ref()
}

/// Completes the trace, as the process exits.
pub(crate) extern "C" fn close_trace() {
    // A forked child shares the file, which its parent will complete.
    if let (Some(trace), Ok(())) = (trace(), driver::check_process()) {
        lock(&trace.0).close();
    }
}

pub(crate) struct Trace(Mutex<State>);

struct State {
    path: PathBuf,
    /// The first failure to write replaces the file, and is printed at exit.
    file: io::Result<BufWriter<File>>,
    began: Instant,
    /// By the id of their queue.
    tracks: HashMap<u64, Track>,
    totals: HashMap<String, Total>,
}

#[derive(Default)]
struct Track {
    pending: VecDeque<Command>,
    /// Turns the device's clock into nanoseconds since the trace began.
    clock_offset: Option<i128>,
}

struct Command {
    name: String,
    /// `None` for a kernel.
    bytes: Option<usize>,
    enqueued: Duration,
    timed: Timed,
}

#[derive(Default)]
struct Total {
    calls: u32,
    time: Duration,
}

impl Trace {
    fn from_environment() -> Option<Self> {
        let path =
            PathBuf::from(std::env::var_os("CLASP_PROFILE").filter(|path| !path.is_empty())?);
        let mut state = State {
            file: File::create(&path).map(BufWriter::new),
            path,
            began: Instant::now(),
            tracks: HashMap::new(),
            totals: HashMap::new(),
        };
        state.write(
            r#"{"traceEvents":[{"ph":"M","pid":1,"name":"process_name","args":{"name":"clasp"}}"#,
        );
        driver::at_exit(close_trace);
        Some(Self(Mutex::new(state)))
    }

    pub(crate) fn record(&self, queue: u64, device: &str, label: Label<'_>, timed: &Timed) {
        let mut state = lock(&self.0);
        if !state.tracks.contains_key(&queue) {
            let name = quote(&format!("queue {} on {device}", state.tracks.len() + 1));
            state.write_entry(&format!(
                r#"{{"ph":"M","pid":1,"tid":{queue},"name":"thread_name","args":{{"name":{name}}}}}"#
            ));
        }
        let (name, bytes) = match label {
            Label::Kernel(name) => (name.to_owned(), None),
            Label::Variant { variant, .. } => (variant.to_owned(), None),
            Label::Transfer(name, bytes) => (name.to_owned(), Some(bytes)),
        };
        let command = Command {
            name,
            bytes,
            enqueued: state.began.elapsed(),
            timed: timed.clone(),
        };
        state
            .tracks
            .entry(queue)
            .or_default()
            .pending
            .push_back(command);
        state.write_completed(queue);
    }

    /// Writes out the commands of a queue that have ended.
    pub(crate) fn collect(&self, queue: u64) {
        lock(&self.0).write_completed(queue);
    }
}

impl State {
    fn write_completed(&mut self, queue: u64) {
        while let Some(track) = self.tracks.get_mut(&queue)
            && track
                .pending
                .front()
                .is_some_and(|oldest| oldest.timed.event.is_complete().unwrap_or(true))
            && let Some(command) = track.pending.pop_front()
        {
            let enqueued = command.enqueued.as_nanos() as i128;
            let (start, nanos) = match command.timed.run_time() {
                Ok(Some(time)) if time.end > 0 => {
                    let start = i128::from(time.start);
                    let offset = *track.clock_offset.get_or_insert(enqueued - start);
                    (start + offset, time.end - time.start)
                }
                _ => (enqueued, 0),
            };
            self.write_command(queue, command, start, nanos);
        }
    }

    fn write_command(&mut self, queue: u64, command: Command, start: i128, nanos: u64) {
        let (name, start, micros) = (quote(&command.name), start as f64 / 1e3, nanos as f64 / 1e3);
        let (details, row) = match command.bytes {
            None => (r#""cat":"kernel""#.to_owned(), command.name),
            Some(bytes) => (
                format!(r#""cat":"transfer","args":{{"bytes":{bytes}}}"#),
                format!("({})", command.name),
            ),
        };
        self.write_entry(&format!(
            r#"{{"ph":"X","pid":1,"tid":{queue},"name":{name},"ts":{start:.3},"dur":{micros:.3},{details}}}"#
        ));
        let total = self.totals.entry(row).or_default();
        total.calls = total.calls.saturating_add(1);
        total.time += Duration::from_nanos(nanos);
    }

    fn write_entry(&mut self, entry: &str) {
        self.write(",\n");
        self.write(entry);
    }

    fn write(&mut self, text: &str) {
        self.with_file(|file| file.write_all(text.as_bytes()));
    }

    fn with_file(&mut self, action: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) {
        if let Ok(file) = &mut self.file
            && let Err(error) = action(file)
        {
            self.file = Err(error);
        }
    }

    fn close(&mut self) {
        for queue in self.tracks.keys().copied().collect::<Vec<_>>() {
            self.write_completed(queue);
        }
        self.write("]}\n");
        self.with_file(Write::flush);
        let path = self.path.display();
        let outcome = match &self.file {
            Ok(_) => format!("wrote {path}; open it in Perfetto"),
            Err(error) => format!("could not write CLASP_PROFILE={path}: {error}"),
        };
        // Not `eprintln!`, which panics if the pipe is closed.
        let _ = writeln!(io::stderr(), "{}clasp: {outcome}", self.table());
    }

    fn table(&self) -> String {
        let mut rows: Vec<_> = self.totals.iter().collect();
        sort::by_key(&mut rows, |&(name, total)| {
            (std::cmp::Reverse(total.time), name)
        });
        let all: Duration = rows.iter().map(|(_, total)| total.time).sum();
        let width = rows
            .iter()
            .map(|(name, _)| name.chars().count())
            .fold(6, usize::max);
        let mut table = format!(
            "{:width$}       calls       total        mean   share\n",
            "kernel"
        );
        for (name, &Total { calls, time }) in rows {
            let share = 100.0 * time.div_duration_f64(all.max(Duration::from_nanos(1)));
            let mean = time / calls;
            table += &format!("{name:width$}{calls:>12}{time:>12.2?}{mean:>12.2?}{share:>7.1}%\n");
        }
        table
    }
}

/// `text` as a JSON string.
fn quote(text: &str) -> String {
    let escaped = text.replace('\\', r"\\").replace('"', "\\\"");
    format!("\"{}\"", escaped.replace(char::is_control, " "))
}
