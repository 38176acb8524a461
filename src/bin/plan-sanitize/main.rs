//! The command line: parses flags, calls the library, and turns the outcome into an exit code.

mod collect;
mod failure;
mod files;
#[cfg(target_os = "linux")]
mod heap;
mod help;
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

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use failure::Failure;

// The unwinder is linked in, since loading it as a library takes a twentieth of a small plan's time.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
#[link(name = "gcc_eh", kind = "static")]
unsafe extern "C" {}

/// Turns a Terraform or OpenTofu plan into a policy input in which secrets are tokens
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, after_help = help::MAIN)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    sanitize: sanitize::Args,
}

#[derive(clap::Subcommand)]
#[command(defer = true)] // Only the flags of the command that is given are set up.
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

impl Cli {
    /// Whether the command would read standard input for want of a file.
    fn names_no_input(&self) -> bool {
        match &self.command {
            None => self.sanitize.plan.is_none(),
            Some(Command::View(args)) => args.input.is_none(),
            #[cfg(any(feature = "rego", feature = "hcl"))]
            Some(Command::Policies(policies::Command::Check(args))) => args.names_no_plan(),
            Some(_) => false,
        }
    }
}

fn main() -> ExitCode {
    #[cfg(panic = "abort")]
    failure::exit_on_panic();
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
    if cli.names_no_input() && io::stdin().is_terminal() {
        return show_help(arguments.subcommand_name());
    }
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
        Some(Command::Completions(args)) => manual::completions(&args, Cli::command()),
        Some(Command::Man) => manual::man(Cli::command()),
    };
    outcome.unwrap_or_else(Failure::report)
}

/// Shows the help of `subcommand`, or of the program, rather than sit waiting on a terminal.
fn show_help(subcommand: Option<&str>) -> ExitCode {
    let mut program = Cli::command();
    program.build();
    let command = subcommand.and_then(|name| program.find_subcommand(name)).unwrap_or(&program);
    let _ = write!(io::stderr(), "{}", command.clone().render_help());
    ExitCode::from(2)
}
