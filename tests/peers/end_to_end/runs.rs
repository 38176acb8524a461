//! Runs from their creation to their view, and who may ask what.

use super::*;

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
    server.create("old", "proposed");
    ["claim", "plan-json", "finish"].iter().for_each(|name| _ = server.step("old", name, &plan));
    assert_eq!(collection("old"), "absent");

    server.work("scanned", "proposed", "echo '{\"failed\":7}' > scan.custom.zenfra.json");
    let reports = String::from_utf8(scratch.read("runs/scanned/reports.json")).unwrap();
    server.create("slow", "proposed");
    ["claim", "plan-json"].iter().for_each(|name| _ = server.step("slow", name, &plan));
    backdate(&scratch, "slow", "/run/claimed_at", 901);
    let late = ureq::post(format!("{}/api/v1/runs/slow/worker/reports", server.url));
    late.header("authorization", format!("Bearer {WORKER}"))
        .config()
        .proxy(None)
        .build()
        .send(&reports)
        .unwrap();
    server.step("slow", "finish", &plan);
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
    let routes: [(_, _, &[&str]); 5] = [
        ("runs/a/policy-input", None, &[READ, ADMIN]),
        ("policies/dry-run", draft.clone(), &[ADMIN]),
        ("runs/a/evaluate", draft.clone(), &[ADMIN]),
        ("runs/a/fail", draft.clone(), &[ADMIN]),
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
