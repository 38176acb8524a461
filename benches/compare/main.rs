//! Times the binary beside its peers, and prints the tables of docs/performance.md:
//! `cargo bench --bench compare -- [peers] [sizes] [forms] [shapes]`.
//!
//! Needs `jq`, `opa` and GNU `time` on `PATH`. These variables are optional:
//!
//! | Variable | Meaning |
//! |---|---|
//! | `BENCH_MIB` | The size of a large plan, in place of 32. |
//! | `BENCH_SEED` | Gives other plans of the same kinds. |
//! | `BENCH_STATIC_BINARY` | A release archive's binary, to time on the small plan. |
//! | `BENCH_REGO_LIBRARY` | A folder of Rego that was written for plans, to time beside OPA. |
//! | `BENCH_REGO_FLAGS` | Flags that both need to load that folder, such as `--v0-compatible`. |
//! | `BENCH_REGO_QUERY` | What OPA is asked of that folder, in place of `data.main.deny`. |

mod chart;
mod job;
mod peers;
#[path = "../plans/mod.rs"]
mod plans;

use std::path::{Path, PathBuf};
use std::time::Duration;

use job::{Feed, Job};
use plans::{KIB, MIB, Shape, repository};

const DIRECTORY: &str = env!("CARGO_TARGET_TMPDIR");
const RAISED: [&str; 3] =
    ["--max-plan-size=1GiB", "--max-input-size=1GiB", "--max-stored-size=80MiB"];

fn main() {
    let asked: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let tables: [(&str, fn()); 4] =
        [("peers", peers::print), ("sizes", sizes), ("forms", forms), ("shapes", shapes)];
    for (name, print) in tables {
        if asked.is_empty() || asked.iter().any(|word| word == name) {
            print();
            println!();
        }
    }
}

/// The size of a large plan in MiB. By default it is the largest that needs no flag.
fn large_mib() -> usize {
    std::env::var("BENCH_MIB").map_or(32, |size| size.parse().expect("a number"))
}

fn large() -> usize {
    large_mib() * MIB
}

fn sizes() {
    let (rego, hcl) = (policy("five-rules.rego"), policy("five-rules.policy.hcl"));
    let [plain, stored] = ["out.json", "out.zst"].map(|name| scratch(name).display().to_string());
    row(
        [
            "Plan",
            "Sanitize",
            "To a file",
            "To `.zst`",
            "`--shape plan`",
            "`view`",
            "`view` stored",
            "Rego `check`",
            "HCL `check`",
            "Peak MiB",
        ],
        true,
    );
    let small = [
        ("10 KB".to_owned(), repository("corpus/plans/write-only-tofu111.json")),
        ("150 KB".to_owned(), plan(Shape::Create, 150 * KIB)),
    ];
    let grown = [large() / 10, large(), large() * 10].map(|size| {
        (format!("{} MiB", mebibytes(size).trim_end_matches(".0")), plan(Shape::Update, size))
    });
    for (size, plan) in small.into_iter().chain(grown) {
        let limits: &[&str] = if len(&plan) > 32 * MIB { &RAISED } else { &[] };
        let on_plan = |args: &[&str]| Job::ours(&[args, limits].concat(), &plan);
        let view =
            |name| Job::ours(&["view", RAISED[1], RAISED[2]], &sanitized(&plan, name, limits));
        let jobs = [
            on_plan(&[]),
            on_plan(&["-o", &plain]),
            on_plan(&["-o", &stored]),
            on_plan(&["--shape", "plan"]),
            view("input.json"),
            view("input.zst"),
            on_plan(&["check", "-p", &rego]),
            on_plan(&["check", "-p", &hcl]),
        ];
        let times = jobs.iter().map(|job| milliseconds(job.time()));
        row([size].into_iter().chain(times).chain([mebibytes(jobs[0].peak_memory())]), false);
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
        .map(|share| indent(large() * share / 64))
        .find(|text| text.len() <= large())
        .unwrap();
    let marked = format!("\u{feff}{}", Shape::Update.plan(large() / 2 - 2));
    let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms = [
        ("Compact", plan(Shape::Update, large())),
        ("Indented", save("pretty.json", &pretty)),
        ("UTF-16", save("utf16.json", &utf16)),
    ];

    let title = format!("{} MiB `update`", large_mib());
    row([&title, "File", "Redirect", "Pipe", "File, one thread", "File, `--pretty`"], true);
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
            &format!("{} MiB plan", large_mib()),
            "plan-sanitize, ms",
            "jq, ms",
            "Times as fast",
            "Output, MiB",
            "Peak over plan and output, MiB",
        ],
        true,
    );
    for shape in Shape::ALL {
        let plan = plan(shape, large());
        let (job, output) = (Job::ours(&[], &plan), len(&sanitized(&plan, "input.json", &[])));
        let [ours, theirs] = Job::time_each([&job, &jq(&plan)]);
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

fn sanitized(plan: &Path, name: &str, flags: &[&str]) -> PathBuf {
    let path = scratch(name);
    Job::ours(&[&["-o", path.to_str().unwrap()], flags].concat(), plan).run();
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
