//! The properties that the fuzz targets check. They live with the tests, which run them from a fixed seed.

#[path = "../../tests/rego/grammar.rs"]
pub mod grammar;
#[path = "../../tests/hcl/property.rs"]
pub mod hcl;
#[path = "../../tests/sanitize/properties/mod.rs"]
pub mod properties;
#[path = "../../tests/sanitize/reference/mod.rs"]
pub mod reference;
#[path = "../../tests/rego/property.rs"]
pub mod rego;

/// Makes parallel tasks run on the fuzzer's own thread, so that coverage is repeatable and no time
/// goes to waking a pool.
pub fn stay_on_this_thread() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
}
