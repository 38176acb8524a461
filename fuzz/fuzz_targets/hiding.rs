#![no_main]

use plan_sanitize_fuzz::{rego, stay_on_this_thread};

libfuzzer_sys::fuzz_target!(init: stay_on_this_thread(), |bytes: &[u8]| {
    let mut bytes = bytes.iter();
    rego::Case::new(|bound| bytes.next().map_or(0, |&byte| usize::from(byte) % bound), None).check();
});
