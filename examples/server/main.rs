//! A server that keeps runs in a folder, evaluates them, and answers for them on loopback.
//!
//! ```sh
//! PLAN_SANITIZE_KEY=... READ_TOKEN=... ADMIN_TOKEN=... WORKER_TOKEN=... \
//!     server PORT RUNS_FOLDER [POLICIES]...
//! ```
//!
//! `RETIRED_KEYS` may hold earlier keys, separated by spaces. Give these variables to the server
//! alone: `worker.rs`, the other half, runs code from the repositories that it plans.

mod failure;
mod roles;
mod routes;
mod storage;

use std::env;
use std::error::Error;

use plan_sanitize::policy::{Options, PolicySet};
use plan_sanitize::run::Keyring;
use plan_sanitize::{Key, Sanitizer};

use roles::{Role, Tokens};
use routes::Server;
use storage::Runs;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    // Otherwise any process of this user could read our environment in /proc.
    #[cfg(target_os = "linux")]
    rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable)?;

    let args: Vec<String> = env::args().skip(1).collect();
    let [port, runs, policies @ ..] = &args[..] else {
        return Err("usage: server PORT RUNS_FOLDER [POLICIES]...".into());
    };
    let tokens = Tokens::new([
        (Role::Read, secret("READ_TOKEN")?),
        (Role::Admin, secret("ADMIN_TOKEN")?),
        (Role::Worker, secret("WORKER_TOKEN")?),
    ]);
    let server = Server {
        keys: keyring()?,
        policies: (!policies.is_empty())
            .then(|| PolicySet::load(policies, Options::default()))
            .transpose()?,
        runs: Runs::open(runs.into())?,
    };

    let listener = tokio::net::TcpListener::bind(("127.0.0.1", port.parse()?)).await?;
    println!("http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, routes::router(server, tokens)).await?)
}

fn secret(name: &str) -> Result<String, String> {
    let long_enough = env::var(name).ok().filter(|secret| secret.len() >= 32);
    long_enough.ok_or(format!("set {name} to what `plan-sanitize keygen` prints"))
}

/// The retired keys, each rotated out in turn, and then the current one.
fn keyring() -> Result<Keyring, Box<dyn Error>> {
    let (retired, current) =
        (env::var("RETIRED_KEYS").unwrap_or_default(), secret("PLAN_SANITIZE_KEY")?);
    let mut sanitizers =
        retired.split_whitespace().chain([&*current]).map(|key| Key::new(key).map(Sanitizer::new));
    let mut keys = Keyring::new(sanitizers.next().expect("the current key is among them")?);
    for next in sanitizers {
        keys.rotate(next?)?;
    }
    Ok(keys)
}
