//! Sorts a million numbers five times, with a caliper around each sort.
//!
//!     rustc --edition 2021 -O sort.rs && leap acquire -- ./sort

mod leap;

const NUMBERS: u64 = 1_000_000;

fn main() {
    for _ in 0..5 {
        let scatter = |i: u64| i.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut numbers: Vec<u64> = (1..=NUMBERS).map(scatter).collect();
        {
            let mut caliper = leap::Caliper::begin("sort");
            numbers.sort_unstable();
            caliper.work = Some(NUMBERS);
        }
        // A result that nothing uses may never be computed.
        assert!(numbers[0] <= numbers[1]);
    }
}
