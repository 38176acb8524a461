//! Runs and times whole processes.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::plans::KEY;

const TURNS: usize = 5;
const TURN: Duration = Duration::from_millis(500);

/// How a program gets its input file.
#[derive(Clone, Copy)]
pub enum Feed {
    Argument,
    Redirect,
    Pipe,
}

/// A command whose output is thrown away.
#[derive(Clone)]
pub struct Job {
    words: Vec<String>,
    input: PathBuf,
    feed: Feed,
    threads: Option<usize>,
}

impl Job {
    pub fn new(program: &str, args: &[&str], input: &Path) -> Self {
        let words = [program].iter().chain(args).map(|&word| word.to_owned()).collect();
        Self { words, input: input.to_owned(), feed: Feed::Argument, threads: None }
    }

    pub fn ours(args: &[&str], input: &Path) -> Self {
        Self::new(env!("CARGO_BIN_EXE_plan-sanitize"), args, input)
    }

    pub fn program(&self) -> &str {
        &self.words[0]
    }

    pub fn fed(self, feed: Feed) -> Self {
        Self { feed, ..self }
    }

    pub fn on_one_thread(self) -> Self {
        Self { threads: Some(1), ..self }
    }

    /// The median time of all its turns.
    pub fn time(&self) -> Duration {
        let [time] = Self::time_each([self]);
        time
    }

    /// The same for each of `jobs`. They take turns, since a shared machine's speed drifts.
    pub fn time_each<const N: usize>(jobs: [&Self; N]) -> [Duration; N] {
        let mut times = jobs.map(|job| job.run()).map(|_warming_up| Vec::new());
        for _ in 0..TURNS {
            times.iter_mut().zip(jobs).for_each(|(times, job)| times.extend(job.turn()));
        }
        times.map(median)
    }

    /// The times of as many runs as start within one turn.
    fn turn(&self) -> impl Iterator<Item = Duration> {
        let start = Instant::now();
        std::iter::from_fn(move || (start.elapsed() < TURN).then(|| self.run()))
    }

    /// The peak resident memory in bytes, mapped files included, by GNU time.
    pub fn peak_memory(&self) -> usize {
        let report = tempfile::NamedTempFile::new().unwrap();
        let mut timed = self.clone();
        let time = ["time", "-q", "-f", "%M", "-o", report.path().to_str().unwrap()];
        timed.words.splice(..0, time.map(str::to_owned));
        timed.run();
        std::fs::read_to_string(report).unwrap().trim().parse::<usize>().unwrap() * 1024
    }

    pub fn run(&self) -> Duration {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).env("PLAN_SANITIZE_KEY", KEY).stdout(Stdio::null());
        command.envs(self.threads.map(|count| ("RAYON_NUM_THREADS", count.to_string())));

        let start = Instant::now();
        let mut cat = None;
        match self.feed {
            Feed::Argument => command.arg(&self.input),
            Feed::Redirect => command.stdin(File::open(&self.input).unwrap()),
            Feed::Pipe => {
                let spawned = Command::new("cat").arg(&self.input).stdout(Stdio::piped()).spawn();
                command.stdin(cat.insert(spawned.unwrap()).stdout.take().unwrap())
            }
        };
        let status = command.status().unwrap_or_else(|error| panic!("{}: {error}", self.words[0]));
        cat.map(|mut cat| cat.wait().unwrap());
        let elapsed = start.elapsed();

        // A denial is a result. Anything else would time an error message.
        let is_check = self.words.iter().any(|word| word == "check");
        assert!(
            status.success() || is_check && matches!(status.code(), Some(1 | 3)),
            "{command:?}: {status}"
        );
        elapsed
    }
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}
