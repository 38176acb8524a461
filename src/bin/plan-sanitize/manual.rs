//! What the program says of itself: the examples in its help, shell completions and the man page.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use crate::failure::Failure;
use crate::{Cli, files};

pub const MAIN: &str = "\
Examples:
  terraform show -json tfplan | plan-sanitize -o input.json
  terraform show -json tfplan | plan-sanitize check -p policies/
  plan-sanitize keygen > sanitize.key
  plan-sanitize plan.json --key-file sanitize.key --reports . -o input.json.zst
  plan-sanitize view input.json.zst --pretty

Environment:
  PLAN_SANITIZE_KEY  The key behind tokens. Without one, they match only within a run.

Exit status:
  0  Done; for check, allowed
  1  Denied, or a policy test failed
  2  An error; for check, not evaluated
  3  Needs review";

#[cfg(any(feature = "rego", feature = "hcl"))]
pub const CHECK: &str = "\
Examples:
  terraform show -json tfplan | plan-sanitize check -p policies/
  plan-sanitize check -p policies/ plans/ -o markdown=comment.md
  plan-sanitize check -p policies/ plan.json --source . --waivers waivers.yaml -f github
  plan-sanitize check -p policies/ input.json.zst --format json

Exit status:
  0  Allowed, perhaps with warnings
  1  Denied
  2  Not evaluated: bad input, a policy that does not compile or run, the time budget
  3  Needs review: an overridable policy failed, or a blocking one is undecided";

#[derive(clap::Args)]
pub struct CompletionsArgs {
    /// The shell to complete for
    shell: Shell,
}

pub fn completions(args: &CompletionsArgs) -> Result<ExitCode, Failure> {
    // The generator panics if its writer fails, as a closed pipe would.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), env!("CARGO_BIN_NAME"), &mut script);
    files::write(None, |out| out.write_all(&script))?;
    Ok(ExitCode::SUCCESS)
}

pub fn man() -> Result<ExitCode, Failure> {
    files::write(None, write_man_page)?;
    Ok(ExitCode::SUCCESS)
}

/// One page for the program and all of its commands.
fn write_man_page(out: &mut dyn Write) -> io::Result<()> {
    let mut program = Cli::command().disable_help_subcommand(true);
    program.build();
    let page = Man::new(program.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_options_section(out)?;

    let mut rest = Roff::new();
    for (heading, lines) in MAIN.split("\n\n").filter_map(|section| section.split_once(":\n")) {
        rest.control("SH", [heading.to_uppercase().as_str()]);
        rest.control("nf", []).text([roman(lines)]).control("fi", []);
    }
    rest.to_writer(out)?;

    program.get_subcommands().try_for_each(|command| {
        let heading = format!("{} {}", program.get_name(), command.get_name()).to_uppercase();
        let about = command.get_about().map(ToString::to_string).unwrap_or_default();
        Roff::new().control("SH", [heading.as_str()]).text([roman(about)]).to_writer(out)?;
        let (page, mut sections) = (Man::new(command.clone()), Vec::new());
        page.render_synopsis_section(&mut sections)?;
        page.render_options_section(&mut sections)?;
        // Within this one page, a command's sections are subsections.
        out.write_all(String::from_utf8_lossy(&sections).replace("\n.SH ", "\n.SS ").as_bytes())
    })
}
