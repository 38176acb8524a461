//! Where the key comes from, and the `keygen` and `token` commands.

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use plan_sanitize::{Key, Limits, Source};

use crate::failure::Failure;
use crate::files::{self, Input};

pub const KEY_VARIABLE: &str = "PLAN_SANITIZE_KEY";
const MAX_KEY_FILE: usize = 64 << 10;

#[derive(clap::Args)]
pub struct KeyFlag {
    /// Read the key from FILE, rather than from PLAN_SANITIZE_KEY
    #[arg(long, value_name = "FILE")]
    key_file: Option<PathBuf>,
}

impl KeyFlag {
    /// The key that was given, if any was.
    pub fn read(&self) -> Result<Option<Key>, Failure> {
        if let Some(path) = &self.key_file {
            let read = || Ok(Some(Key::new(&*Source::open(path, MAX_KEY_FILE)?)?));
            // The path is not shown: a mistaken user may have put the key itself there.
            return read().map_err(|failure: Failure| failure.about("--key-file"));
        }
        let key = env::var_os(KEY_VARIABLE).map(|text| Key::new(text.as_encoded_bytes()));
        key.transpose().map_err(|error| Failure::from(error).about(KEY_VARIABLE))
    }
}

#[derive(clap::Args)]
pub struct TokenArgs {
    #[command(flatten)]
    key: KeyFlag,
}

pub fn keygen() -> Result<ExitCode, Failure> {
    files::write_secret(None, |out| writeln!(out, "{}", Key::generate()))?;
    Ok(ExitCode::SUCCESS)
}

pub fn token(args: &TokenArgs) -> Result<ExitCode, Failure> {
    let no_key = format!(
        "a token needs the key of the runs that it is to match; set {KEY_VARIABLE} or give --key-file"
    );
    let key = args.key.read()?.ok_or_else(|| Failure::new("key_missing", no_key))?;
    let input = Input::new(None);
    let json =
        input.read(Limits::default().plan).map_err(|error| Failure::from(error).about(input))?;
    let token = key.token(&json).map_err(|error| {
        let advice = r#"give one JSON value, and a string with its quotes: '"text"'"#;
        Failure::new(error.code(), format_args!("{input}: {error}; {advice}"))
    })?;
    drop(json);
    files::write(None, |out| writeln!(out, "{token}"))?;
    Ok(ExitCode::SUCCESS)
}
