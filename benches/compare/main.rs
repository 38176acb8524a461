//! Times the binary beside its peers, and prints the tables of docs/performance.md:
//! `cargo bench --bench compare [peers] [sizes] [forms] [shapes]`.
//!
//! Needs `jq`, `opa` and GNU `time` on `PATH`.

mod chart;
mod job;
#[path = "../plans/mod.rs"]
mod plans;

use std::path::{Path, PathBuf};
use std::time::Duration;

use job::{Feed, Job};
use plans::{KIB, MIB, Shape, repository};

const DIRECTORY: &str = env!("CARGO_TARGET_TMPDIR");
const RAISED: [&str; 3] =
    ["--max-plan-size=1GiB", "--max-input-size=1GiB", "--max-stored-size=80MiB"];

/// One piece of work, done by us and by a peer.
struct Race {
    work: String,
    peer: &'static str,
    ours: Duration,
    theirs: Duration,
}

fn main() {
    let asked: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let tables: [(&str, fn()); 4] =
        [("peers", peers), ("sizes", sizes), ("forms", forms), ("shapes", shapes)];
    for (name, print) in tables {
        if asked.is_empty() || asked.iter().any(|word| word == name) {
            print();
            println!();
        }
    }
}

fn peers() {
    let [create, update, secrets] =
        [Shape::Create, Shape::Update, Shape::Secrets].map(|shape| plan(shape, 32 * MIB));
    let input = sanitized(&update, "input.json", &[]);
    let (rego, hcl) = (policy("five-rules.rego"), policy("five-rules.policy.hcl"));
    let opa = Job::new("opa", &["eval", "-d", &rego, "data.zenfra.deny", "-i"], &input);
    let reports = plans::write_reports(&scratch("reports"));
    let others: Vec<_> = reports[1..].iter().map(|path| path.to_str().unwrap()).collect();

    let mut races = Vec::new();
    row(["Work", "plan-sanitize, ms", "Peer", "Peer, ms", "Times as fast"], true);
    let mut race = |work: &str, ours: Job, peer, theirs: &Job| {
        let (ours, theirs) = (ours.time(), theirs.time());
        let ratio = format!("{:.1}", theirs.div_duration_f64(ours));
        row([work, &milliseconds(ours), peer, &milliseconds(theirs), &ratio], false);
        races.push(Race { work: work.to_owned(), peer, ours, theirs });
    };
    for (name, plan) in
        [("32 MiB `create`", &create), ("32 MiB `update`", &update), ("32 MiB `secrets`", &secrets)]
    {
        race(&format!("Sanitize {name}"), Job::ours(&[], plan), "jq", &jq(plan));
    }
    let whole = Job::ours(&["--shape", "plan"], &update);
    race("Sanitize 32 MiB `update`, `--shape plan`", whole, "jq", &jq(&update));
    let small = repository("corpus/bench/create.json");
    race("Sanitize 150 KB `create`", Job::ours(&[], &small), "jq", &jq(&small));
    let cat = Job::new("cat", &[], &update).fed(Feed::Pipe);
    race(
        "Sanitize 32 MiB `update` from a pipe",
        Job::ours(&[], &update).fed(Feed::Pipe),
        "cat",
        &cat,
    );
    race(
        "`check` 32 MiB `update`, five Rego rules",
        Job::ours(&["check", "-p", &rego], &update),
        "opa",
        &opa,
    );
    let library = policy("library-style.rego");
    race(
        "`check` 32 MiB `update`, a Rego library",
        Job::ours(&["check", "-p", &library], &update),
        "opa",
        &Job::new("opa", &["eval", "-d", &library, "data.zenfra.deny", "-i"], &input),
    );
    race(
        "`check` 32 MiB `update`, five HCL policies",
        Job::ours(&["check", "-p", &hcl], &update),
        "opa",
        &opa,
    );
    race(
        "`view` its input",
        Job::ours(&["view"], &input),
        "jq",
        &Job::new("jq", &["-c", "."], &input),
    );
    let jq_all = Job::new("jq", &[&["-c", "."], &others[..]].concat(), &reports[0]);
    race("`collect` 5 MiB of reports", Job::ours(&["collect"], &scratch("reports")), "jq", &jq_all);

    std::fs::write(scratch("performance.svg"), chart::draw(&races)).unwrap();
    eprintln!("The chart is {}", scratch("performance.svg").display());
}

fn sizes() {
    let (rego, hcl, stored) =
        (policy("five-rules.rego"), policy("five-rules.policy.hcl"), scratch("out.zst"));
    row(
        [
            "Plan",
            "Sanitize",
            "To `.zst`",
            "`view`",
            "`view` stored",
            "Rego `check`",
            "HCL `check`",
            "Peak MiB",
        ],
        true,
    );
    let plans = [
        ("10 KB", repository("corpus/plans/write-only-tofu111.json")),
        ("150 KB", plan(Shape::Create, 150 * KIB)),
        ("3.2 MiB", plan(Shape::Update, 32 * MIB / 10)),
        ("32 MiB", plan(Shape::Update, 32 * MIB)),
        ("320 MiB", plan(Shape::Update, 320 * MIB)),
    ];
    for (size, plan) in plans {
        let limits: &[&str] = if len(&plan) > 32 * MIB { &RAISED } else { &[] };
        let on_plan = |args: &[&str]| Job::ours(&[args, limits].concat(), &plan);
        let view =
            |name| Job::ours(&["view", RAISED[1], RAISED[2]], &sanitized(&plan, name, limits));
        let jobs = [
            on_plan(&[]),
            on_plan(&["-o", stored.to_str().unwrap()]),
            view("input.json"),
            view("input.zst"),
            on_plan(&["check", "-p", &rego]),
            on_plan(&["check", "-p", &hcl]),
        ];
        let times = jobs.iter().map(|job| milliseconds(job.time()));
        row(
            [size.to_owned()].into_iter().chain(times).chain([mebibytes(jobs[0].peak_memory())]),
            false,
        );
    }
}

/// The same size of file, however it was saved and however it arrives.
fn forms() {
    let indent = |size| {
        let mut pretty = Vec::new();
        plan_sanitize::write_indented(Shape::Update.plan(size).as_bytes(), &mut pretty).unwrap();
        pretty
    };
    let pretty = (8..=32)
        .rev()
        .map(|size| indent(size * MIB / 2))
        .find(|text| text.len() <= 32 * MIB)
        .unwrap();
    let marked = format!("\u{feff}{}", Shape::Update.plan(16 * MIB - 2));
    let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms = [
        ("Compact", plan(Shape::Update, 32 * MIB)),
        ("Indented", save("pretty.json", &pretty)),
        ("UTF-16", save("utf16.json", &utf16)),
    ];

    row(
        ["32 MiB `update`", "File", "Redirect", "Pipe", "File, one thread", "File, `--pretty`"],
        true,
    );
    for (form, plan) in forms {
        let job = Job::ours(&[], &plan);
        let jobs = [
            job.clone(),
            job.clone().fed(Feed::Redirect),
            job.clone().fed(Feed::Pipe),
            job.on_one_thread(),
            Job::ours(&["--pretty"], &plan),
        ];
        row([form.to_owned()].into_iter().chain(jobs.map(|job| milliseconds(job.time()))), false);
    }
}

fn shapes() {
    row(
        [
            "32 MiB plan",
            "plan-sanitize, ms",
            "jq, ms",
            "Times as fast",
            "Output, MiB",
            "Peak over plan and output, MiB",
        ],
        true,
    );
    for shape in Shape::ALL {
        let plan = plan(shape, 32 * MIB);
        let (job, output) = (Job::ours(&[], &plan), len(&sanitized(&plan, "input.json", &[])));
        let (ours, theirs) = (job.time(), jq(&plan).time());
        let overhead = job.peak_memory().saturating_sub(len(&plan) + output);
        let ratio = format!("{:.0}", theirs.div_duration_f64(ours));
        row(
            [
                format!("`{}`", shape.name()),
                milliseconds(ours),
                milliseconds(theirs),
                ratio,
                mebibytes(output),
                mebibytes(overhead),
            ],
            false,
        );
    }
}

fn jq(plan: &Path) -> Job {
    Job::new("jq", &["-c", "-f", repository("benches/peer.jq").to_str().unwrap()], plan)
}

fn policy(name: &str) -> String {
    repository("benches/policies").join(name).display().to_string()
}

fn plan(shape: Shape, size: usize) -> PathBuf {
    save(&format!("{}-{size}.json", shape.name()), shape.plan(size).as_bytes())
}

fn sanitized(plan: &Path, name: &str, limits: &[&str]) -> PathBuf {
    let path = scratch(name);
    Job::ours(&[&["-o", path.to_str().unwrap()], limits].concat(), plan).run();
    path
}

/// Writes a file through to the disk, so that no flush competes with a timed run.
fn save(name: &str, bytes: &[u8]) -> PathBuf {
    std::fs::write(scratch(name), bytes).unwrap();
    std::fs::File::open(scratch(name)).unwrap().sync_all().unwrap();
    scratch(name)
}

fn scratch(name: &str) -> PathBuf {
    Path::new(DIRECTORY).join(name)
}

fn len(path: &Path) -> usize {
    path.metadata().unwrap().len() as usize
}

fn milliseconds(time: Duration) -> String {
    let ms = time.as_secs_f64() * 1e3;
    format!("{ms:.*}", usize::from(ms < 100.0))
}

fn mebibytes(bytes: usize) -> String {
    format!("{:.1}", bytes as f64 / MIB as f64)
}

fn row(cells: impl IntoIterator<Item = impl Into<String>>, is_header: bool) {
    let cells: Vec<String> = cells.into_iter().map(Into::into).collect();
    println!("| {} |", cells.join(" | "));
    if is_header {
        println!("|---|{}", "--:|".repeat(cells.len() - 1));
    }
}
