//! The `check` command: plans in, reports and a verdict out.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use plan_sanitize::policy::{LoadError, Options, Override, PolicySet, Problem};
use plan_sanitize::report::{Changes, Checked, Format, Report, UnknownFormat};
use plan_sanitize::verdict::{Evaluation, Policy};
use plan_sanitize::{Error, PolicyInput, SourceError};

use super::flags::{PolicyFlags, show, wants_color};
use super::plans::{Configuration, Plan};
use crate::failure::{Failure, tell};
use crate::files::{self, Input};
use crate::sanitize_flags::{SanitizeFlags, Settings, explain};

#[derive(clap::Args)]
#[group(id = "check")]
pub struct Args {
    /// Plans in JSON form, policy inputs, plain or stored, or folders of them [default: standard input]
    #[arg(value_name = "PLAN|INPUT")]
    operands: Vec<PathBuf>,

    #[command(flatten)]
    policies: PolicyFlags,

    /// Let a plan through although a policy depends on a sensitive or unknown value
    #[arg(long)]
    allow_undecided: bool,

    /// HCL: let a mandatory_overridable policy's failures through; may be repeated
    #[arg(long = "override", value_name = "[FILE:]NAME")]
    overrides: Vec<Override>,

    /// The root module, so that each finding can point at its resource's block
    #[arg(long, value_name = "DIR")]
    source: Option<PathBuf>,

    #[command(flatten)]
    reports: ReportFlags,

    #[command(flatten)]
    sanitizing: SanitizeFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
struct ReportFlags {
    /// The report's format
    #[arg(short, long, default_value = "text")]
    #[arg(value_parser = PossibleValuesParser::new(Format::ALL.map(|(name, _)| name)).try_map(|name| name.parse::<Format>()))]
    format: Format,

    /// Write the report to FILE instead; with FORMAT=, write another as well; may be repeated
    #[arg(short, long = "output", value_name = "[FORMAT=]FILE", value_parser = parse_output)]
    outputs: Vec<(Option<Format>, PathBuf)>,

    /// List every finding in text and Markdown, however many there are
    #[arg(long)]
    all: bool,
}

fn parse_output(text: &str) -> Result<(Option<Format>, PathBuf), UnknownFormat> {
    match text.split_once('=') {
        Some((format, path)) if !format.contains(['/', '\\', '.']) => {
            Ok((Some(format.parse()?), path.into()))
        }
        _ => Ok((None, text.into())),
    }
}

impl Args {
    /// `-p policies/*.rego` gives the flag its first file only, and leaves the others as operands.
    fn more_policies_and_plans(&self) -> (Vec<&PathBuf>, Vec<&PathBuf>) {
        (self.operands.iter())
            .partition(|path| path.extension().is_some_and(|end| end == "rego" || end == "hcl"))
    }

    pub fn names_no_plan(&self) -> bool {
        self.more_policies_and_plans().1.is_empty()
    }
}

pub fn run(args: &Args) -> Result<ExitCode, Failure> {
    let (more_policies, plans) = args.more_policies_and_plans();
    // Freeing many policies or thousands of findings one by one would only delay the exit.
    let checker = Box::leak(Box::new(Checker::prepare(args, &more_policies)));
    let (checked, changes): (Vec<_>, Vec<_>) = (Plan::all(&plans).iter())
        .map(|plan| {
            let outcome = match checker {
                Ok(checker) => checker.check(plan).map_err(told),
                Err(evaluation) => Err(evaluation.clone()),
            };
            outcome.unwrap_or_else(|evaluation| {
                (Checked { name: plan.name(), delta: None, evaluation }, Changes::default())
            })
        })
        .unzip();
    let policies = checker.as_ref().map_or(&[][..], |checker| checker.policies.policies());
    args.reports.write(policies, checked.leak(), changes.leak())
}

/// What every plan needs.
struct Checker<'a> {
    args: &'a Args,
    policies: PolicySet,
    settings: Settings,
    configuration: Option<Configuration>,
}

impl<'a> Checker<'a> {
    /// A failure is printed at once, and is also returned as findings for the reports.
    fn prepare(args: &'a Args, more_policies: &[&PathBuf]) -> Result<Self, Evaluation> {
        // This comes first because the files that it reads are then protected from `-o`, even when
        // the policies fail to load and only that failure is reported.
        let settings = args.sanitizing.resolve();
        let options = Options {
            allow_undecided: args.allow_undecided,
            overrides: args.overrides.clone(),
            ..args.policies.options().map_err(told)?
        };
        let compile = || {
            let mut sources = args.policies.sources()?;
            more_policies.iter().try_fold(&mut sources, |sources, path| sources.read(path))?;
            PolicySet::compile(&sources, options)
        };
        let policies = compile().map_err(|error: LoadError| {
            show(error.problems());
            Evaluation::new(error.problems().iter().map(Problem::to_finding).collect())
        })?;
        show(policies.warnings());
        let settings = settings.map_err(told)?;
        let configuration = args.source.as_deref().map(Configuration::open).transpose();
        Ok(Self { args, policies, settings, configuration: configuration.map_err(told)? })
    }

    fn check(&mut self, plan: &Plan) -> Result<(Checked, Changes), Failure> {
        let input = read(plan.input()?, &self.settings, &self.policies)
            .map_err(|error| Failure::from(error).about(plan.name()))?;
        explain(input.remarks());
        let mut evaluation = self.policies.evaluate(&input);
        evaluation.output().iter().for_each(|line| tell(format_args!("print: {line}")));
        if let Some(configuration) = &mut self.configuration {
            configuration.locate(plan, &mut evaluation);
        }
        let changes = self.args.reports.list_changes().then(|| Changes::of(&input));
        let checked = Checked { name: plan.name(), delta: Some(input.delta()), evaluation };
        Ok((checked, changes.unwrap_or_default()))
    }
}

fn read(
    source: Input<'_>,
    settings: &Settings,
    policies: &PolicySet,
) -> Result<PolicyInput, Error> {
    let Settings { sanitizer, attachments, .. } = settings;
    let limits = sanitizer.current_limits();
    match source.read(limits.plan.max(limits.input).max(limits.stored)) {
        Err(SourceError::TooLarge { .. }) => Err(Error::PlanTooLarge { limit: limits.plan }),
        bytes => policies.sanitize(sanitizer, &bytes?, attachments),
    }
}

fn told(failure: Failure) -> Evaluation {
    let evaluation = Evaluation::failed(failure.code, &failure.message);
    failure.report();
    evaluation
}

impl ReportFlags {
    fn list_changes(&self) -> bool {
        let named = self.outputs.iter().filter_map(|&(format, _)| format);
        named.chain([self.format]).any(|format| format == Format::Markdown)
    }

    fn write(
        &self,
        policies: &[Policy],
        checked: &[Checked],
        changes: &[Changes],
    ) -> Result<ExitCode, Failure> {
        let report = Report::new(policies, checked).listing(changes).in_full(self.all);
        let write = |path, report: Report<'_>, format| {
            files::write(path, |out| out.write_all(report.render(format).as_bytes()))
        };
        // Each is tried, so that one bad path leaves no other report out of date.
        let mut written: Vec<_> = (self.outputs.iter())
            .map(|(format, path)| write(Some(path), report, format.unwrap_or(self.format)))
            .collect();
        let is_redirected = self.outputs.iter().any(|(format, _)| format.is_none());
        // If nothing was evaluated, standard error has already said all that the text would.
        let has_news =
            self.format != Format::Text || checked.iter().any(|input| input.delta.is_some());
        if has_news && !is_redirected {
            written.push(write(None, report.color(wants_color(&io::stdout())), self.format));
        }
        written.into_iter().collect::<Result<(), _>>()?;
        Ok(report.verdict().exit_code().into())
    }
}
