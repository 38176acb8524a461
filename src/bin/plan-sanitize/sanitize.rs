//! The main job: a plan in, the policy input or the sanitized plan out.

use std::path::PathBuf;
use std::process::ExitCode;

use plan_sanitize::Shape;

use crate::failure::{Failure, tell};
use crate::files::{self, Input, OutputFlags};
use crate::keys::KEY_VARIABLE;
use crate::sanitize_flags::{SanitizeFlags, Settings, ShapeFlag, explain};

#[derive(clap::Args)]
#[group(id = "sanitize")]
pub struct Args {
    /// The output of `terraform show -json PLANFILE` [default: standard input]
    plan: Option<PathBuf>,

    /// What to write
    #[arg(long, value_enum, default_value = "input")]
    shape: ShapeFlag,

    #[command(flatten)]
    flags: SanitizeFlags,

    #[command(flatten)]
    output: OutputFlags,
}

pub fn run(args: &Args) -> Result<ExitCode, Failure> {
    if let Some(exit) = files::help_at_terminal(args.plan.as_deref(), None) {
        return Ok(exit);
    }
    let stored_at = args
        .output
        .output
        .as_deref()
        .filter(|path| path.extension().is_some_and(|end| end == "zst"));
    if stored_at.is_some() && args.output.pretty {
        return Err(Failure::new("usage", "the stored form is never indented; leave out --pretty"));
    }
    let shape = Shape::from(args.shape);
    if shape == Shape::Plan && args.flags.attach_something() {
        let message = "a plan has no place for --context, --reports or --collection; leave them out, or use --shape input";
        return Err(Failure::new("usage", message));
    }
    let Settings { sanitizer, attachments, has_random_key } = args.flags.resolve()?;
    let sanitizer = sanitizer.shape(shape);

    let source = Input::new(args.plan.as_deref());
    let sanitize =
        || sanitizer.sanitize(&source.read(sanitizer.current_limits().plan)?, &attachments);
    let input = sanitize().map_err(|error| Failure::from(error).about(source))?;

    explain(&input);
    if has_random_key {
        tell(format_args!(
            "note: no key was given, so tokens will not match another run's; set {KEY_VARIABLE} or give --key-file"
        ));
    }
    if stored_at.is_some() {
        let stored = input.to_stored()?;
        files::write(stored_at, |out| out.write_all(&stored))?;
    } else {
        args.output.write_json(input.as_bytes())?;
    }
    Ok(ExitCode::SUCCESS)
}
