//! The table and the chart that set each command beside the tool that people use for it today.

use std::env;
use std::path::Path;
use std::time::Duration;

use crate::job::{Feed, Job};
use crate::plans::{self, Shape, repository};
use crate::{chart, jq, large, large_mib, milliseconds, plan, policy, row, sanitized, scratch};

/// One piece of work, done by us and by a peer.
pub struct Race {
    pub work: String,
    pub peer: String,
    pub ours: Duration,
    pub theirs: Duration,
}

impl Race {
    /// Ours goes first. So OPA never runs a library that we refuse, such as one that calls a server.
    fn run(work: impl Into<String>, ours: Job, theirs: &Job) -> Self {
        let peer = theirs.program().to_owned();
        let [ours, theirs] = Job::time_each([&ours, theirs]);
        Self { work: work.into(), peer, ours, theirs }
    }

    fn times_as_fast(&self) -> f64 {
        self.theirs.div_duration_f64(self.ours)
    }
}

pub fn print() {
    let update = plan(Shape::Update, large());
    let input = sanitized(&update, "input.json", &[]);
    let mut races = sanitizing(&update);
    races.extend(checking(&update, &input));
    races.extend(viewing_and_collecting(&input));

    row(["Work", "plan-sanitize, ms", "Peer", "Peer, ms", "Times as fast"], true);
    for race in &races {
        let [ours, theirs] = [race.ours, race.theirs].map(milliseconds);
        let ratio = format!("{:.1}", race.times_as_fast());
        row([&race.work, &ours, &race.peer, &theirs, &ratio], false);
    }
    std::fs::write(scratch("performance.svg"), chart::draw(&races)).unwrap();
    eprintln!("The chart is {}", scratch("performance.svg").display());
}

fn sanitizing(update: &Path) -> Vec<Race> {
    let work = |shape: Shape| format!("Sanitize {} MiB `{}`", large_mib(), shape.name());
    let beside_jq = |shape| {
        let plan = plan(shape, large());
        Race::run(work(shape), Job::ours(&[], &plan), &jq(&plan))
    };
    let mut races =
        Vec::from([Shape::Create, Shape::Update, Shape::Secrets, Shape::Mixed].map(beside_jq));

    let invented = Shape::INVENTED.map(beside_jq).into_iter();
    let mut worst =
        invented.min_by(|a, b| a.times_as_fast().total_cmp(&b.times_as_fast())).unwrap();
    worst.work += ", the worst invented plan";
    races.push(worst);

    let file = scratch("out.json").display().to_string();
    for (how, flags) in [("`--shape plan`", ["--shape", "plan"]), ("to a file", ["-o", &file])] {
        let work = format!("{}, {how}", work(Shape::Update));
        races.push(Race::run(work, Job::ours(&flags, update), &jq(update)));
    }
    races.push(Race::run(
        format!("{}, from a pipe", work(Shape::Update)),
        Job::ours(&[], update).fed(Feed::Pipe),
        &Job::new("cat", &[], update).fed(Feed::Pipe),
    ));

    // On a small plan, much of the time goes to starting the process, which a static binary does faster.
    let small = repository("corpus/bench/create.json");
    races.push(Race::run("Sanitize 150 KB `create`", Job::ours(&[], &small), &jq(&small)));
    if let Ok(binary) = env::var("BENCH_STATIC_BINARY") {
        let work = "Sanitize 150 KB `create`, static binary";
        races.push(Race::run(work, Job::new(&binary, &[], &small), &jq(&small)));
    }
    races
}

/// `check` starts from the raw `plan`, while OPA is given a document that is already sanitized.
fn checking(plan: &Path, input: &Path) -> Vec<Race> {
    let work = |policies| format!("`check` {} MiB `update`, {policies}", large_mib());
    let cases = [
        // (name, our policies, OPA's)
        ("five Rego rules", "five-rules.rego", "five-rules.rego"),
        ("a Rego library", "library-style.rego", "library-style.rego"),
        ("five HCL policies", "five-rules.policy.hcl", "five-rules.rego"),
    ];
    let mut races = Vec::from(cases.map(|(name, ours, theirs)| {
        let opa =
            Job::new("opa", &["eval", "-d", &policy(theirs), "data.zenfra.deny", "-i"], input);
        Race::run(work(name), Job::ours(&["check", "-p", &policy(ours)], plan), &opa)
    }));

    if let Ok(library) = env::var("BENCH_REGO_LIBRARY") {
        let flags = env::var("BENCH_REGO_FLAGS").unwrap_or_default();
        let flags: Vec<_> = flags.split_whitespace().collect();
        let ours = ["check", "--all-namespaces", "--timeout=1h", "-p", &library];
        let whole = sanitized(plan, "whole.json", &["--shape", "plan"]);
        let query = env::var("BENCH_REGO_QUERY").unwrap_or("data.main.deny".into());
        races.push(Race::run(
            work("a public Rego library"),
            Job::ours(&[&ours[..], &flags].concat(), plan),
            &Job::new(
                "opa",
                &[&["eval", "-d", &library], &flags[..], &[&query, "-i"]].concat(),
                &whole,
            ),
        ));
    }
    races
}

fn viewing_and_collecting(input: &Path) -> [Race; 2] {
    let reports = plans::write_reports(&scratch("reports"));
    let others: Vec<_> = reports[1..].iter().map(|path| path.to_str().unwrap()).collect();
    [
        Race::run(
            "`view` its input",
            Job::ours(&["view"], input),
            &Job::new("jq", &["-c", "."], input),
        ),
        Race::run(
            "`collect` 5 MiB of reports",
            Job::ours(&["collect"], &scratch("reports")),
            &Job::new("jq", &[&["-c", "."], &others[..]].concat(), &reports[0]),
        ),
    ]
}
