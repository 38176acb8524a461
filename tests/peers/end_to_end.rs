//! The example worker plans with real `tofu` and talks to the example server over HTTP.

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

    /// Creates a run and has the worker see it through, with the shell command `hook` after the plan.
    fn work(&self, id: &str, kind: &str, hook: &str) -> Value {
        self.create(id, kind);
        self.scratch.write(&format!("{id}/main.tf"), CONFIGURATION);
        let mut worker = self.scratch.program(example("worker"));
        worker
            .args([&self.url, id, id, "sh", "-c", hook])
            .env("WORKER_TOKEN", WORKER)
            .env("NO_PROXY", "*");
        support::run(&mut worker).ok().json()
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

#[test]
#[ignore = "needs tofu"]
fn a_run_is_evaluated_viewed_and_tried_the_same_after_a_restart_and_a_rotation() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &mut server_command(&scratch, &["policy.rego"]));
    let hook = r#"echo '{"failed": 1, "line": "password = CANARY-end-to-end-password"}' > scan.custom.zenfra.json
        echo '[]' > list.custom.zenfra.json
        head -c 1048577 /dev/zero > huge.custom.zenfra.json
        echo '{}' | tee Upper.custom.zenfra.json > cost.custom.zenfra.json"#;
    let run = server.work("first", "tracked", hook);
    assert_eq!(run["status"], "awaiting_approval");
    assert_eq!(run["evaluation"]["verdict"], "denied");

    let (view, input) = (server.view("first"), server.input("first"));
    assert_eq!(view.0, 200);
    assert_eq!(
        view.1["terraform"]["resource_changes"][0]["change"],
        json!({"actions": ["create"]})
    );
    assert_eq!(view.1["zenfra"], input["zenfra"]);
    assert_eq!(view.1["zenfra"]["stack"]["labels"], json!(["prod"]));
    assert_eq!(view.1["zenfra"]["input_status"], json!({"plan_json": "ok", "custom_inputs": "ok"}));
    let statuses = json!({"scan": "ok", "list": "invalid", "huge": "too_large", "Upper": "invalid_key", "cost": "reserved"});
    assert_eq!(
        view.1["third_party_metadata"],
        json!({"custom": {"scan": "scan"}, "custom_status": statuses})
    );
    let planned = &input["terraform"]["resource_changes"][0]["change"]["after"]["input"];
    assert_eq!(planned["size"], "visible-size");
    assert!(planned["password"].as_str().unwrap().starts_with("sanitized:v1:"));

    let saved = scratch.read("runs/first/run.json");
    let conflict =
        "package zenfra\n\nn := x if some x in [1, 2]\n\ndeny contains \"no\" if n > 5\n";
    assert_eq!(server.dry_run("first", conflict).1["verdict"], "not_evaluated");
    let broken =
        server.dry_run("first", "package zenfra\n\ndeny contains \"no\" if http.send({})\n");
    assert_eq!([&broken.1["problems"][0]["line"], &broken.1["problems"][0]["column"]], [3, 23]);
    assert_refused(broken, 400, "policy_invalid");
    assert_eq!(scratch.read("runs/first/run.json"), saved, "a dry-run changed the run");

    drop(server);
    let mut rotated = server_command(&scratch, &["policy.rego"]);
    rotated.envs([
        ("RETIRED_KEYS", KEY),
        ("PLAN_SANITIZE_KEY", "the-key-after-rotation-0123456789abcdef"),
    ]);
    let server = Server::start(&scratch, &mut rotated);
    assert_eq!((server.view("first"), server.input("first")), (view, input.clone()));
    assert_eq!(server.request(Some(ADMIN), "runs/first/evaluate", Some(json!({}))), (200, run));
    assert_eq!(server.input("first")["terraform"], input["terraform"]);
    server.work("second", "proposed", "true");
    assert_ne!(server.input("second")["zenfra"]["sanitizer"], input["zenfra"]["sanitizer"]);

    backdate(&scratch, "first", "/run/record/evaluated_at", 401 * 24 * 3600);
    assert_refused(server.view("first"), 404, "not_found");
}

/// Moves a time in a saved run back.
fn backdate(scratch: &Scratch, id: &str, pointer: &str, seconds: u64) {
    let name = format!("runs/{id}/run.json");
    let mut saved: Value = serde_json::from_slice(&scratch.read(&name)).unwrap();
    let time = &mut saved.pointer_mut(pointer).unwrap()["secs_since_epoch"];
    *time = json!(time.as_u64().unwrap() - seconds);
    scratch.write(&name, saved.to_string());
}

#[test]
#[ignore = "needs tofu"]
fn without_policies_there_is_no_view_but_a_dry_run_builds_an_input() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &mut server_command(&scratch, &[]));
    let collection = |id| server.input(id)["zenfra"]["input_status"]["custom_inputs"].clone();

    assert_eq!(server.work("plain", "proposed", "true")["status"], "finished");
    assert_refused(server.view("plain"), 404, "not_found");
    assert_eq!(collection("plain"), "none");

    server.work(
        "flood",
        "tracked",
        "for n in $(seq 129); do echo {} > $n.custom.zenfra.json; done",
    );
    assert_eq!(collection("flood"), "incomplete");

    // Workers that the example is not: one that sends no reports, and one that is late with them.
    let plan: Value = serde_json::from_slice(&scratch.read("runs/plain/plan.json")).unwrap();
    let step = |id: &str, step: &str, body: &Value| {
        let answer =
            server.request(Some(WORKER), &format!("runs/{id}/worker/{step}"), Some(body.clone()));
        assert_eq!(answer.0, 200, "{}", answer.1);
    };
    server.create("old", "proposed");
    ["claim", "plan-json", "finish"].iter().for_each(|name| step("old", name, &plan));
    assert_eq!(collection("old"), "absent");

    server.work("scanned", "proposed", "echo '{\"failed\":7}' > scan.custom.zenfra.json");
    let reports = String::from_utf8(scratch.read("runs/scanned/reports.json")).unwrap();
    server.create("slow", "proposed");
    ["claim", "plan-json"].iter().for_each(|name| step("slow", name, &plan));
    backdate(&scratch, "slow", "/run/claimed_at", 901);
    let late = ureq::post(format!("{}/api/v1/runs/slow/worker/reports", server.url));
    late.header("authorization", format!("Bearer {WORKER}"))
        .config()
        .proxy(None)
        .build()
        .send(&reports)
        .unwrap();
    step("slow", "finish", &plan);
    assert_eq!(
        server.input("slow")["third_party_metadata"]["custom_status"],
        json!({"scan": "upload_failed"})
    );

    scratch.write("runs/scanned/reports.json", reports.replace(":7", ":0"));
    assert_refused(server.dry_run("scanned", ECHO), 422, "custom_inputs_invalid");
}

#[test]
#[ignore = "needs tofu"]
fn runs_without_a_plan_are_refused_each_in_its_own_way() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &mut server_command(&scratch, &["policy.rego"]));

    server.create("queued", "tracked");
    assert_refused(server.view("queued"), 404, "not_found");
    assert_refused(server.dry_run("queued", ECHO), 409, "run_not_evaluable");
    for id in ["unknown", "../runs/queued"] {
        assert_refused(server.dry_run(id, ECHO), 404, "not_found");
    }

    assert_eq!(server.work("destroy", "destroy", "false")["evaluation"], Value::Null);
    assert_refused(server.view("destroy"), 404, "not_found");
    assert_refused(server.dry_run("destroy", ECHO), 409, "plan_json_unavailable");

    // The hook stands in for a plan that takes years.
    let slow =
        r#"sed -i.old 's/"secs_since_epoch":[0-9]*/"secs_since_epoch":1/' ../runs/late/run.json"#;
    let late = server.work("late", "tracked", slow);
    assert_eq!([&late["status"], &late["evaluation"]["verdict"]], ["failed", "not_evaluated"]);
    assert_refused(server.view("late"), 409, "input_unavailable");
}

#[test]
fn each_route_needs_its_role_and_no_token_has_a_default() {
    let scratch = Scratch::new();
    for variable in ["READ_TOKEN", "ADMIN_TOKEN", "WORKER_TOKEN", "PLAN_SANITIZE_KEY"] {
        let outcome = support::run(server_command(&scratch, &[]).env_remove(variable)).exits(1);
        assert!(outcome.stderr.contains(variable), "{}", outcome.stderr);
    }

    let server = Server::start(&scratch, &mut server_command(&scratch, &[]));
    let draft = Some(json!({"source": ECHO, "run_id": "a"}));
    let routes: [(_, _, &[&str]); 4] = [
        ("runs/a/policy-input", None, &[READ, ADMIN]),
        ("policies/dry-run", draft.clone(), &[ADMIN]),
        ("runs/a/evaluate", draft.clone(), &[ADMIN]),
        ("runs/a/worker/claim", draft, &[WORKER]),
    ];
    for (path, body, allowed) in routes {
        for token in [None, Some(""), Some(KEY)] {
            assert_refused(server.request(token, path, body.clone()), 401, "unauthorized");
        }
        for token in [READ, ADMIN, WORKER] {
            let (status, code) =
                if allowed.contains(&token) { (404, "not_found") } else { (403, "forbidden") };
            assert_refused(server.request(Some(token), path, body.clone()), status, code);
        }
    }
    assert_refused(
        server.request(Some(READ), "runs/a", Some(json!({"kind": "tracked"}))),
        403,
        "forbidden",
    );
}
