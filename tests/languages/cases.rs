//! The cases of tests/cli/languages.bats, which says what each must do.
#[path = "../../workloads/rust/leap.rs"]
mod leap;

use leap::Caliper;
use std::sync::Barrier;
use std::time::{Duration, Instant};
use std::{fs, panic, thread};

struct Cleanup;

impl Drop for Cleanup {
    fn drop(&mut self) {
        let _caliper = Caliper::begin("cleanup");
    }
}

fn main() {
    let outer = Instant::now();
    let mut caliper = Caliper::begin("timed");
    let inner = Instant::now();
    thread::sleep(Duration::from_millis(300));
    caliper.work = Some(12_000_000_000);
    let inner_s = inner.elapsed().as_secs_f64();
    drop(caliper);
    println!("{inner_s} {}", outer.elapsed().as_secs_f64());

    panic::set_hook(Box::new(|_| {}));
    let thrown = panic::catch_unwind(|| {
        let _cleanup = Cleanup;
        let _caliper = Caliper::begin("thrown");
        panic!();
    });
    assert!(thrown.is_err());
    for (tag, warmup, failed) in [
        ("warm", true, false),
        ("given-up", false, true),
        ("both", true, true),
    ] {
        let mut caliper = Caliper::begin(tag);
        caliper.warmup = warmup;
        caliper.failed = failed;
    }

    for tag in String::from_utf8_lossy(&fs::read("tags").unwrap()).split('|') {
        let _caliper = Caliper::begin(tag);
    }

    let all_open = Barrier::new(8);
    let long_tag = "😀".repeat(2000);
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                let _caliper = Caliper::begin("task");
                all_open.wait();
                for _ in 0..25 {
                    let _caliper = Caliper::begin(&long_tag);
                    thread::yield_now();
                }
            });
        }
    });
}
