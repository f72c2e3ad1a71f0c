//! Energy calipers for a program that leap measures. Outside leap they record nothing.
//!
//! Copy this file into a crate, and declare it with `mod leap;`. It needs Linux.

use std::io::Write;
use std::os::raw::{c_int, c_long};
use std::path::PathBuf;
use std::{env, fs, process, thread};

/// Keeps a line under 4,096 bytes, so that the lines of several threads do not mix.
const LONGEST_TAG_CHARS: usize = 500;

/// A stretch of time with a tag. It ends when it is dropped.
#[must_use = "a caliper ends when it is dropped; bind it to a name other than `_`"]
pub struct Caliper {
    /// The units of work done, such as bytes or requests.
    pub work: Option<u64>,
    /// Leaves the caliper out of the statistics, as a warm-up.
    pub warmup: bool,
    /// Leaves it out as a failure. A panic does so too.
    pub failed: bool,
    recording: Option<Recording>,
}

struct Recording {
    control: PathBuf,
    tag: String,
    thread: thread::ThreadId,
    /// A caliper that begins while a panic unwinds has not failed by that panic.
    began_panicking: bool,
    start_ns: i128,
}

impl Caliper {
    /// Begins a caliper. The tag may be any text.
    pub fn begin(tag: &str) -> Self {
        let control = env::var_os("LEAP_CONTROL").filter(|path| !path.is_empty());
        Self {
            work: None,
            warmup: false,
            failed: false,
            recording: control.map(|path| Recording {
                control: path.into(),
                tag: quote(tag),
                thread: thread::current().id(),
                began_panicking: thread::panicking(),
                start_ns: monotonic_ns(),
            }),
        }
    }

    fn line(&self, recording: &Recording, end_ns: i128) -> String {
        let Recording { tag, start_ns, .. } = recording;
        let thread = format!("{}/{:?}", process::id(), recording.thread);
        let work = self.work.map(|units| format!(", work={units}"));
        let work = work.unwrap_or_default();
        let panicked = thread::panicking() && !recording.began_panicking;
        let flags = match (self.failed || panicked, self.warmup) {
            (true, true) => ", flags=failed+warmup",
            (true, false) => ", flags=failed",
            (false, true) => ", flags=warmup",
            (false, false) => "",
        };
        format!("\"\", {tag}, {start_ns}ns, {end_ns}ns, thread={thread}{work}{flags}\n")
    }
}

impl Drop for Caliper {
    fn drop(&mut self) {
        if let Some(recording) = &self.recording {
            let line = self.line(recording, monotonic_ns());
            let written = fs::OpenOptions::new()
                .append(true)
                .create(true)
                .open(&recording.control)
                .and_then(|mut control| control.write_all(line.as_bytes()));
            if let Err(error) = written {
                let path = recording.control.display();
                eprintln!("leap: a caliper is lost: {path}: {error}");
            }
        }
    }
}

/// Returns the tag as a field of the control file.
fn quote(tag: &str) -> String {
    let plain = tag.replace(char::is_control, " ");
    let plain: String = plain.trim().chars().take(LONGEST_TAG_CHARS).collect();
    let is_reserved = plain.is_empty() || plain.starts_with('@');
    let prefix = if is_reserved { "_" } else { "" };
    format!("\"{prefix}{}\"", plain.replace('"', "\"\""))
}

/// `Instant` reads the same clock, but does not reveal the reading.
fn monotonic_ns() -> i128 {
    const CLOCK_MONOTONIC: c_int = 1;
    extern "C" {
        fn clock_gettime(clock: c_int, timespec: *mut [c_long; 2]) -> c_int;
    }
    let mut time = [0; 2];
    // SAFETY: it writes only the two longs of a `struct timespec`.
    unsafe { clock_gettime(CLOCK_MONOTONIC, &mut time) };
    i128::from(time[0]) * 1_000_000_000 + i128::from(time[1])
}
