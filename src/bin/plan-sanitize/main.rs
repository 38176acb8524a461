//! The command line: parses flags, calls the library, and turns the outcome into an exit code.

mod collect;
mod failure;
mod files;
#[cfg(target_os = "linux")]
mod heap;
mod keys;
mod manual;
#[cfg(any(feature = "rego", feature = "hcl"))]
mod policies;
mod sanitize;
mod sanitize_flags;
#[cfg(unix)]
mod signals;
mod threads;
mod view;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use failure::Failure;

/// Turns a Terraform or OpenTofu plan into a policy input in which secrets are tokens
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, after_help = manual::MAIN)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    sanitize: sanitize::Args,
}

#[derive(clap::Subcommand)]
enum Command {
    #[cfg(any(feature = "rego", feature = "hcl"))]
    #[command(flatten)]
    Policies(policies::Command),
    /// Print a new key
    Keygen,
    /// Print the token of the JSON value on standard input
    Token(keys::TokenArgs),
    /// Gather the scanner reports in a directory into one file, for --collection
    Collect(collect::Args),
    /// Print a policy input without the values of its resources and reports
    View(view::Args),
    /// Print a completion script for a shell
    Completions(manual::CompletionsArgs),
    /// Print the man page
    Man,
}

fn main() -> ExitCode {
    let arguments = match Cli::command().try_get_matches() {
        Ok(arguments) => arguments,
        Err(help) if !help.use_stderr() => help.exit(),
        // The complaint quotes an argument, which may be the name of someone else's file.
        Err(error) => {
            failure::tell_styled(&error.to_string(), || _ = error.print());
            return ExitCode::from(2);
        }
    };
    let cli = Cli::from_arg_matches(&arguments).unwrap_or_else(|error| error.exit());
    files::protect_inputs(&arguments);
    threads::fit_to_memory_limit();
    let outcome = match cli.command {
        None => sanitize::run(&cli.sanitize),
        #[cfg(any(feature = "rego", feature = "hcl"))]
        Some(Command::Policies(command)) => {
            // Policies may want the pool however small the plan is.
            threads::start();
            policies::run(&command)
        }
        Some(Command::Keygen) => keys::keygen(),
        Some(Command::Token(args)) => keys::token(&args),
        Some(Command::Collect(args)) => collect::run(&args),
        Some(Command::View(args)) => view::run(&args),
        Some(Command::Completions(args)) => manual::completions(&args),
        Some(Command::Man) => manual::man(),
    };
    outcome.unwrap_or_else(Failure::report)
}
