#![no_main]

use plan_sanitize_fuzz::{hcl, stay_on_this_thread};

// The bytes serve twice: as the choices that build an expression, and as the text of one.
libfuzzer_sys::fuzz_target!(init: stay_on_this_thread(), |bytes: &[u8]| {
    hcl::generated(bytes);
    hcl::values(&String::from_utf8_lossy(bytes));
});
