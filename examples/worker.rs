//! A worker that claims a run, plans it with `tofu`, and uploads the plan and its reports.
//!
//! ```sh
//! export WORKER_TOKEN=...
//! cargo run --example worker -- SERVER_URL RUN_ID PROJECT_FOLDER [AFTER_PLAN_COMMAND]...
//! ```
//!
//! It prints how the run stands in the end. `server.rs` is the other half.

use std::error::Error;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use plan_sanitize::custom::Collection;
use serde_json::Value;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let args: Vec<String> = env::args().skip(1).collect();
    let [url, run_id, project, hook @ ..] = &args[..] else {
        return Err("usage: worker SERVER_URL RUN_ID PROJECT_FOLDER [AFTER_PLAN_COMMAND]...".into());
    };
    let project = Path::new(project);
    let token = env::var("WORKER_TOKEN").map_err(|_| "set WORKER_TOKEN")?;
    let server = Server { url: format!("{url}/api/v1/runs/{run_id}/worker"), token };

    let is_destroy = server.send("claim", &[])?["kind"] == "destroy";
    run(project, "tofu", &["init", "-input=false"])?;
    if is_destroy {
        run(project, "tofu", &["plan", "-input=false", "-destroy"])?;
    } else {
        // The plan holds secrets, so it stays out of the project and goes when this folder does.
        let private = tempfile::tempdir()?;
        let plan = private.path().join("plan").to_string_lossy().into_owned();
        run(project, "tofu", &["plan", "-input=false", "-out", &plan])?;
        let plan_json = run(project, "tofu", &["show", "-json", &plan])?;
        if let [program, args @ ..] = hook {
            run(project, program, args)?;
        }
        let reports = Collection::collect(project);
        reports.problems().iter().for_each(|problem| eprintln!("{problem}"));

        // What a failed upload means for the run is the server's to say, so go on to the end.
        let uploads =
            [("plan", fs::read(&plan)?), ("plan-json", plan_json), ("reports", reports.to_bytes())];
        for (step, bytes) in uploads {
            if let Err(error) = server.send(step, &bytes) {
                eprintln!("{error}");
            }
        }
    }
    println!("{}", server.send("finish", &[])?);
    Ok(())
}

/// Runs a program in the project's folder, and gives what it printed.
fn run(project: &Path, program: &str, args: &[impl AsRef<std::ffi::OsStr>]) -> Result<Vec<u8>> {
    let output = Command::new(program)
        .args(args)
        .current_dir(project)
        // A project's providers and hooks are not ours, and have no business with the server.
        .env_remove("WORKER_TOKEN")
        .stderr(Stdio::inherit())
        .output()
        .map_err(|error| format!("cannot run {program}: {error}"))?;
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(format!("{program} failed").into())
    }
}

struct Server {
    url: String,
    token: String,
}

impl Server {
    /// Takes one step of the run, and gives how the run then stands.
    fn send(&self, step: &str, body: &[u8]) -> Result<Value> {
        let request = ureq::post(format!("{}/{step}", self.url));
        let request = request.header("authorization", format!("Bearer {}", self.token));
        let mut response = request.config().http_status_as_error(false).build().send(body)?;
        let answer = response.body_mut().with_config().read_to_string()?;
        if !response.status().is_success() {
            return Err(format!("{step}: {}: {answer}", response.status()).into());
        }
        Ok(serde_json::from_str(&answer)?)
    }
}
