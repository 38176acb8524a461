//! Postpones the signals that end a process, while there is a file to finish or remove.

#![allow(unsafe_code)]

use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::SeqCst;

use libc::{SIG_DFL, SIG_IGN, c_int, sighandler_t};

/// What a terminal, a CI runner, `timeout` and `ulimit` send.
const ENDING: [c_int; 7] = [
    libc::SIGHUP,
    libc::SIGINT,
    libc::SIGQUIT,
    libc::SIGTERM,
    libc::SIGALRM,
    libc::SIGXCPU,
    libc::SIGXFSZ,
];

/// The signal that came meanwhile, or zero.
static RECEIVED: AtomicI32 = AtomicI32::new(0);

/// While this lives, a signal is only noted. Dropping it ends the process by that signal.
///
/// Blocking them would not do: a signal goes to any thread that has not blocked it.
pub struct Postponed([sighandler_t; ENDING.len()]);

impl Postponed {
    pub fn begin() -> Self {
        extern "C" fn note(signal: c_int) {
            RECEIVED.store(signal, SeqCst);
        }
        Self(ENDING.map(|signal| handle(signal, note as extern "C" fn(c_int) as sighandler_t)))
    }
}

impl Drop for Postponed {
    fn drop(&mut self) {
        for (signal, earlier) in ENDING.into_iter().zip(self.0) {
            // One that was ignored, as under `nohup`, is ignored again, and so when it is raised.
            handle(signal, if earlier == SIG_IGN { SIG_IGN } else { SIG_DFL });
        }
        match RECEIVED.swap(0, SeqCst) {
            // A file past `ulimit -f` has failed to be written, and that error says more.
            0 | libc::SIGXFSZ => {}
            // SAFETY: raising a signal touches no memory.
            signal => _ = unsafe { libc::raise(signal) },
        }
    }
}

/// Sets what `signal` does, and gives what it did.
fn handle(signal: c_int, handler: sighandler_t) -> sighandler_t {
    // SAFETY: the only function that is installed stores to an atomic, which a handler may do.
    unsafe { libc::signal(signal, handler) }
}
