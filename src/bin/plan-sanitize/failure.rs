//! How the program tells of an error, or of something worth knowing.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use plan_sanitize::report::Printable;

/// What ends a command with exit code 2.
#[derive(Debug)]
pub struct Failure {
    pub code: &'static str,
    pub message: String,
}

impl Failure {
    pub fn new(code: &'static str, message: impl Display) -> Self {
        Self { code, message: message.to_string() }
    }

    /// Names the file or other thing that the failure is about.
    pub fn about(self, subject: impl Display) -> Self {
        Self::new(self.code, format_args!("{subject}: {}", self.message))
    }

    pub fn report(self) -> ExitCode {
        tell(format_args!("error[{}]: {}", self.code, self.message));
        ExitCode::from(2)
    }
}

macro_rules! failure_from {
    ($($error:ty),*) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                Self::new(error.code(), error)
            }
        }
    )*};
}

failure_from!(
    plan_sanitize::Error,
    plan_sanitize::JsonError,
    plan_sanitize::KeyError,
    plan_sanitize::SourceError,
    plan_sanitize::context::ContextError,
    plan_sanitize::custom::CollectionError
);

/// Writes one line to standard error. Whatever users' text it holds stays text.
pub fn tell(line: impl Display) {
    let line = format!("{}\n", Printable(&line.to_string()));
    // With standard error gone, there is nowhere to say so.
    let _ = io::stderr().write_all(line.as_bytes());
}

/// Lets `styled` write a message of several lines to standard error, unless its `plain` form holds
/// something that must be escaped. Then that form is written instead.
pub fn tell_styled(plain: &str, styled: impl FnOnce()) {
    if plain.split('\n').all(|line| Printable(line).to_string() == line) {
        styled();
    } else {
        plain.split_terminator('\n').for_each(tell);
    }
}

/// Makes a panic end the process as it usually does. A release build would abort instead, which can
/// leave a core file with the plan and the key in it.
#[cfg(panic = "abort")]
pub fn exit_on_panic() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        std::process::exit(101);
    }));
}
