//! A server that keeps runs in a folder, evaluates them, and answers for them on loopback.
//!
//! ```sh
//! export PLAN_SANITIZE_KEY=... READ_TOKEN=... ADMIN_TOKEN=... WORKER_TOKEN=...
//! cargo run --example server -- PORT RUNS_FOLDER [POLICIES]...
//! ```
//!
//! `RETIRED_KEYS` may hold earlier keys, separated by spaces. `worker.rs` is the other half.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, RwLock};
use std::time::SystemTime;
use std::{env, fs};

use axum::body::Bytes;
use axum::extract::{self, DefaultBodyLimit, Request, State};
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use plan_sanitize::context::Context;
use plan_sanitize::policy::{Options, PolicySet, Sources};
use plan_sanitize::run::{Artifact, Keyring, Kind, Refusal, Run, Store};
use plan_sanitize::{Key, Sanitizer};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let args: Vec<String> = env::args().skip(1).collect();
    let [port, runs, policies @ ..] = &args[..] else {
        return Err("usage: server PORT RUNS_FOLDER [POLICIES]...".into());
    };
    let secret = |name: &str| {
        let long_enough = env::var(name).ok().filter(|secret| secret.len() >= 32);
        long_enough.ok_or(format!("set {name} to what `plan-sanitize keygen` prints"))
    };
    let all_keys =
        env::var("RETIRED_KEYS").unwrap_or_default() + " " + &secret("PLAN_SANITIZE_KEY")?;
    let mut sanitizers = all_keys.split_whitespace().map(|key| Key::new(key).map(Sanitizer::new));
    let mut keys = Keyring::new(sanitizers.next().ok_or("PLAN_SANITIZE_KEY is blank")??);
    for next in sanitizers {
        keys.rotate(next?)?;
    }

    let server = Arc::new(Server {
        runs: runs.into(),
        keys,
        policies: (!policies.is_empty())
            .then(|| PolicySet::load(policies, Options::default()))
            .transpose()?,
        tokens: [
            (Role::Read, blake3::hash(secret("READ_TOKEN")?.as_bytes())),
            (Role::Admin, blake3::hash(secret("ADMIN_TOKEN")?.as_bytes())),
            (Role::Worker, blake3::hash(secret("WORKER_TOKEN")?.as_bytes())),
        ],
        writing: RwLock::new(()),
    });
    let needs = |role| from_fn_with_state((server.clone(), role), authorize);
    let app = Router::new()
        .route("/api/v1/runs/{run_id}", post(create).layer(needs(Role::Admin)))
        .route("/api/v1/runs/{run_id}/evaluate", post(evaluate).layer(needs(Role::Admin)))
        .route("/api/v1/runs/{run_id}/policy-input", get(view).layer(needs(Role::Read)))
        .route("/api/v1/runs/{run_id}/worker/{step}", post(work).layer(needs(Role::Worker)))
        .route("/api/v1/policies/dry-run", post(dry_run).layer(needs(Role::Admin)))
        .layer(DefaultBodyLimit::max(64 << 20))
        .with_state(server.clone());
    let listener = tokio::net::TcpListener::bind(("127.0.0.1", port.parse()?)).await?;
    println!("http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, app).await?)
}

struct Server {
    runs: PathBuf,
    keys: Keyring,
    policies: Option<PolicySet>,
    /// Digests, because they compare in constant time.
    tokens: [(Role, blake3::Hash); 3],
    /// One change at a time. A database would lock only the run's row.
    writing: RwLock<()>,
}

type Shared = State<Arc<Server>>;
type RunId = extract::Path<String>;
type Answer = Result<Json<Value>, Failure>;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Read,
    Admin,
    Worker,
}

async fn authorize(
    State((server, needed)): State<(Arc<Server>, Role)>,
    request: Request,
    next: Next,
) -> Response {
    let header = request.headers().get("authorization");
    let token =
        header.and_then(|header| header.as_bytes().strip_prefix(b"Bearer ")).map(blake3::hash);
    match server.tokens.iter().find(|(_, known)| Some(*known) == token) {
        Some(&(role, _)) if role == needed || (role, needed) == (Role::Admin, Role::Read) => {
            next.run(request).await
        }
        Some(_) => {
            Failure::new(403, "forbidden", "this token's role may not do that").into_response()
        }
        None => Failure::new(401, "unauthorized", "send a bearer token").into_response(),
    }
}

#[derive(Deserialize)]
struct NewRun {
    kind: Kind,
    #[serde(default)]
    context: Context,
}

async fn create(
    State(server): Shared,
    extract::Path(id): RunId,
    Json(new): Json<NewRun>,
) -> Answer {
    blocking(move || {
        let _writing = server.writing.write();
        let folder = server.folder(&id)?;
        if folder.0.join("run.json").exists() {
            return Err(Failure::new(409, "run_exists", "there is a run with this id"));
        }
        fs::create_dir_all(&folder.0)?;
        let mut context = new.context;
        context.run.id = Some(id);
        folder.save(&Saved { run: Run::new(new.kind, context.stack.labels.clone()), context })
    })
    .await
}

/// What a worker does to a run, in the order in which it does it.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Step {
    Claim,
    Plan,
    PlanJson,
    Reports,
    Finish,
}

async fn work(
    State(server): Shared,
    extract::Path((id, step)): extract::Path<(String, Step)>,
    body: Bytes,
) -> Answer {
    blocking(move || {
        let _writing = server.writing.write();
        let (mut folder, mut saved) = server.open(&id)?;
        let now = SystemTime::now();
        match step {
            Step::Claim => saved.run.claim(now)?,
            Step::Plan => saved.run.upload_plan(&body, &mut folder, now)?,
            Step::PlanJson => saved.run.upload_plan_json(&body, &mut folder, now)?,
            Step::Reports => _ = saved.run.upload_reports(&body, &mut folder, now)?,
            Step::Finish => {
                saved.run.finish_planning()?;
                server.evaluate(&mut saved, &mut folder);
            }
        }
        folder.save(&saved)
    })
    .await
}

async fn evaluate(State(server): Shared, extract::Path(id): RunId) -> Answer {
    blocking(move || {
        let _writing = server.writing.write();
        let (mut folder, mut saved) = server.open(&id)?;
        server.evaluate(&mut saved, &mut folder);
        folder.save(&saved)
    })
    .await
}

async fn view(State(server): Shared, extract::Path(id): RunId) -> Result<Response, Failure> {
    blocking(move || {
        let _reading = server.writing.read();
        let (folder, saved) = server.open(&id)?;
        let view = saved.run.view(&server.keys, &folder, SystemTime::now())?;
        Ok(([("content-type", "application/json")], view).into_response())
    })
    .await
}

#[derive(Deserialize)]
struct Draft {
    source: String,
    run_id: String,
    /// Its ending says which language `source` is in.
    name: Option<String>,
}

async fn dry_run(State(server): Shared, Json(draft): Json<Draft>) -> Answer {
    blocking(move || {
        let mut sources = Sources::new();
        sources.add(draft.name.as_deref().unwrap_or("draft.rego"), &draft.source)?;
        let policy = PolicySet::compile(&sources, Options::default())?;
        let _reading = server.writing.read();
        let (folder, Saved { run, context }) = server.open(&draft.run_id)?;
        Ok(Json(json!(run.dry_run(&policy, context, &server.keys, &folder, SystemTime::now())?)))
    })
    .await
}

/// Sanitizing and evaluating use the processor, so they stay off the thread that serves sockets.
async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    tokio::task::spawn_blocking(work).await.map_err(io::Error::other)?
}

impl Server {
    fn evaluate(&self, saved: &mut Saved, folder: &mut Folder) {
        if let Some(policies) = &self.policies {
            saved.run.evaluate(
                policies,
                saved.context.clone(),
                &self.keys,
                folder,
                SystemTime::now(),
            );
        }
    }

    fn folder(&self, id: &str) -> Result<Folder, Failure> {
        let is_plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        if is_plain && (1..=64).contains(&id.len()) {
            Ok(Folder(self.runs.join(id)))
        } else {
            Err(Failure::new(404, "not_found", "a run's id is up to 64 letters, digits and dashes"))
        }
    }

    fn open(&self, id: &str) -> Result<(Folder, Saved), Failure> {
        let folder = self.folder(id)?;
        let json = read(&folder.0.join("run.json"))?;
        let json = json.ok_or(Failure::new(404, "not_found", "there is no run with this id"))?;
        Ok((folder, serde_json::from_slice(&json).map_err(io::Error::from)?))
    }
}

/// A run's `run.json`. A real server would look up `context` afresh for each request.
#[derive(Serialize, Deserialize)]
struct Saved {
    run: Run,
    context: Context,
}

/// The folder of one run.
struct Folder(PathBuf);

impl Folder {
    /// Saves the run, and answers with how it stands.
    fn save(&self, saved: &Saved) -> Answer {
        self.write("run.json", json!(saved).to_string().as_bytes())?;
        let (run, evaluation) = (&saved.run, saved.run.evaluation(SystemTime::now()));
        Ok(Json(json!({"kind": run.kind(), "status": run.status, "evaluation": evaluation})))
    }

    /// Writes all or nothing, to a file that only its owner can read, since plans hold secrets.
    fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(&self.0)?;
        file.write_all(bytes)?;
        file.persist(self.0.join(name))?.sync_all()
    }
}

impl Store for Folder {
    fn get(&self, artifact: Artifact) -> io::Result<Option<Vec<u8>>> {
        read(&self.0.join(artifact.file_name()))
    }

    fn put(&mut self, artifact: Artifact, bytes: &[u8]) -> io::Result<()> {
        self.write(artifact.file_name(), bytes)
    }

    fn remove(&mut self, artifact: Artifact) -> io::Result<()> {
        let path = self.0.join(artifact.file_name());
        if path.try_exists()? { fs::remove_file(path) } else { Ok(()) }
    }
}

fn read(path: &Path) -> io::Result<Option<Vec<u8>>> {
    path.try_exists()?.then(|| fs::read(path)).transpose()
}

/// An HTTP status and its body.
struct Failure(u16, Value);

impl Failure {
    fn new(status: u16, code: &str, message: &str) -> Self {
        Self(status, json!({"code": code, "message": message}))
    }
}

impl<E: Into<Refusal>> From<E> for Failure {
    fn from(error: E) -> Self {
        let refusal = error.into();
        if let Refusal::Storage(cause) = &refusal {
            eprintln!("{refusal}: {cause}");
        }
        Self(refusal.http_status(), refusal.to_json())
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.0).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        (status, Json(self.1)).into_response()
    }
}
