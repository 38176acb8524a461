//! The example worker plans with real `tofu` and talks to the example server over HTTP.

mod mishaps;
mod runs;

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::support::{self, KEY, Scratch};

const READ: &str = "read-token-for-tests-0123456789abcdef";
const ADMIN: &str = "admin-token-for-tests-0123456789abcdef";
const WORKER: &str = "worker-token-for-tests-0123456789abcdef";

const CONFIGURATION: &str = r#"
variable "password" {
  sensitive = true
  default   = "CANARY-end-to-end-password"
}

resource "terraform_data" "database" {
  input = { password = var.password, size = "visible-size" }
}
"#;

const POLICY: &str = "package zenfra\n\ndeny contains \"the scan failed\" if \
                      input.third_party_metadata.custom.scan.failed > 0\n";
const ECHO: &str = "package zenfra\n\nwarn contains json.marshal(input)\n";

/// An example's executable. `cargo test` has built it already, unless it was given a test's name.
fn example(name: &str) -> PathBuf {
    static BUILT: LazyLock<Vec<Value>> = LazyLock::new(|| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--examples", "--message-format=json"]);
        let outcome = support::run(cargo.current_dir(env!("CARGO_MANIFEST_DIR"))).ok();
        outcome.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    });
    let built = BUILT.iter().find(|message| message["target"]["name"] == name).unwrap();
    built["executable"].as_str().unwrap().into()
}

fn server_command(scratch: &Scratch, policies: &[&str]) -> Command {
    let mut command = scratch.program(example("server"));
    command.args(["0", "runs"]).args(policies).env("PLAN_SANITIZE_KEY", KEY);
    command.envs([("READ_TOKEN", READ), ("ADMIN_TOKEN", ADMIN), ("WORKER_TOKEN", WORKER)]);
    command
}

/// A server on a free port of loopback, until it is dropped.
struct Server<'a> {
    scratch: &'a Scratch,
    process: Child,
    url: String,
}

impl<'a> Server<'a> {
    fn start(scratch: &'a Scratch, command: &mut Command) -> Self {
        scratch.write("policy.rego", POLICY);
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let url = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { scratch, process, url }
    }

    /// A GET, or with a body a POST.
    fn request(&self, token: Option<&str>, path: &str, body: Option<Value>) -> (u16, Value) {
        let mut request = ureq::http::Request::builder().uri(format!("{}/api/v1/{path}", self.url));
        request = request
            .method(if body.is_some() { "POST" } else { "GET" })
            .header("content-type", "application/json");
        if let Some(token) = token {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        let agent = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .proxy(None)
            .build()
            .new_agent();
        let body = body.map(|body| body.to_string()).unwrap_or_default();
        let mut response = agent.run(request.body(body).unwrap()).unwrap();
        let text = response.body_mut().read_to_string().unwrap();
        assert!(!text.contains("CANARY"), "{path} gave a secret away");
        (response.status().as_u16(), serde_json::from_str(&text).expect(&text))
    }

    fn create(&self, id: &str, kind: &str) {
        let run = json!({"kind": kind, "context": {"stack": {"labels": ["prod"]}}});
        assert_eq!(self.request(Some(ADMIN), &format!("runs/{id}"), Some(run)).0, 200);
    }

    /// Creates a run, and gives a worker for it that has the shell command `hook` after the plan.
    fn worker(&self, id: &str, kind: &str, hook: &str) -> Command {
        self.create(id, kind);
        self.scratch.write(&format!("{id}/main.tf"), CONFIGURATION);
        let mut worker = self.scratch.program(example("worker"));
        worker.args([&self.url, id, id, "sh", "-c", hook]);
        worker.envs([("WORKER_TOKEN", WORKER), ("NO_PROXY", "*"), ("CHECKPOINT_DISABLE", "1")]);
        worker
    }

    /// Creates a run and has the worker see it through.
    fn work(&self, id: &str, kind: &str, hook: &str) -> Value {
        support::run(&mut self.worker(id, kind, hook)).ok().json()
    }

    /// Takes one of a worker's steps, and gives how the run then stands.
    fn step(&self, id: &str, step: &str, body: &Value) -> Value {
        let path = format!("runs/{id}/worker/{step}");
        let (status, standing) = self.request(Some(WORKER), &path, Some(body.clone()));
        assert_eq!(status, 200, "{standing}");
        standing
    }

    fn view(&self, id: &str) -> (u16, Value) {
        self.request(Some(READ), &format!("runs/{id}/policy-input"), None)
    }

    fn dry_run(&self, id: &str, source: &str) -> (u16, Value) {
        self.request(Some(ADMIN), "policies/dry-run", Some(json!({"source": source, "run_id": id})))
    }

    /// The whole input, as a dry-run sees it.
    fn input(&self, id: &str) -> Value {
        let (status, body) = self.dry_run(id, ECHO);
        assert_eq!((status, &body["verdict"]), (200, &json!("allowed")), "{body}");
        serde_json::from_str(body["findings"][0]["message"].as_str().unwrap()).unwrap()
    }
}

impl Drop for Server<'_> {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

#[track_caller]
fn assert_refused((status, body): (u16, Value), expected: u16, code: &str) {
    assert_eq!((status, body["code"].as_str()), (expected, Some(code)), "{body}");
}
