#![no_main]

use plan_sanitize_fuzz::{rego, stay_on_this_thread};

libfuzzer_sys::fuzz_target!(init: stay_on_this_thread(), |bytes: &[u8]| {
    rego::any_text(&String::from_utf8_lossy(bytes));
});
