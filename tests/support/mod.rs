//! What the test crates share: the real binary in a scratch directory, and the corpus.
//!
//! A crate includes it with `#[path = "../support/mod.rs"] mod support;`.

// Each test crate uses its own part of this.
#![allow(dead_code)]

pub mod corpus;

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

/// The key of the documented example tokens.
pub const KEY: &str = "example-key-for-tests-0123456789abcdef";

/// A temporary directory in which commands run.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().expect("a temporary directory"))
    }

    pub fn dir(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.dir().join(name)
    }

    /// Writes a file, with the directories that lead to it, and returns its full path.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Any program, set to run in this directory with an empty standard input.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.dir()).stdin(Stdio::null());
        command
    }

    /// `plan-sanitize` with [`KEY`] in its environment, to adjust and then give to [`run`] or [`pipe`].
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_plan-sanitize"));
        command.args(args).env("PLAN_SANITIZE_KEY", KEY);
        command
    }

    /// Runs `plan-sanitize` with an empty standard input.
    pub fn run(&self, args: &[&str]) -> Outcome {
        run(&mut self.command(args))
    }

    /// Runs `plan-sanitize` with `input` coming through a pipe.
    pub fn pipe(&self, args: &[&str], input: impl AsRef<[u8]>) -> Outcome {
        pipe(&mut self.command(args), input)
    }
}

/// Runs a command to its end.
pub fn run(command: &mut Command) -> Outcome {
    let output = command.output();
    Outcome::new(output.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}")))
}

/// Runs a command to its end, with `input` coming through a pipe.
pub fn pipe(command: &mut Command, input: impl AsRef<[u8]>) -> Outcome {
    let input = input.as_ref();
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child =
        command.spawn().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let mut stdin = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        // A command that refuses its input may close the pipe early.
        scope.spawn(move || stdin.write_all(input).ok());
        Outcome::new(child.wait_with_output().unwrap())
    })
}

/// How a command ended and what it printed.
pub struct Outcome {
    pub code: i32,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Outcome {
    fn new(output: std::process::Output) -> Self {
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        let code = output.status.code().unwrap_or_else(|| panic!("{}: {stderr}", output.status));
        Self { code, stdout: output.stdout, stderr }
    }

    /// Asserts the exit code.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        let start = String::from_utf8_lossy(&self.stdout[..self.stdout.len().min(4000)]);
        assert_eq!(self.code, code, "exit code\nstderr: {}\nstdout: {start}", self.stderr);
        self
    }

    /// Asserts exit 0.
    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    /// Asserts exit 2, nothing on standard output, and `words` on standard error.
    #[track_caller]
    pub fn refused(self, words: &str) -> Self {
        let outcome = self.exits(2);
        assert!(outcome.stdout.is_empty(), "output after an error: {}", outcome.stderr);
        assert!(outcome.stderr.contains(words), "no {words:?} in: {}", outcome.stderr);
        outcome
    }

    /// Standard output as text.
    #[track_caller]
    pub fn text(&self) -> &str {
        std::str::from_utf8(&self.stdout).expect("standard output is UTF-8")
    }

    /// Standard output as JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.stdout)
            .unwrap_or_else(|error| panic!("standard output is not JSON: {error}\n{}", self.stderr))
    }
}
