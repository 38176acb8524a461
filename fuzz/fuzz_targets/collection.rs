#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| plan_sanitize_fuzz::properties::collection(bytes));
