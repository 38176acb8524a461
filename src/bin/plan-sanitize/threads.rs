//! Starts rayon's pool with as many threads as this process can afford.

use std::num::NonZero;
use std::sync::{Once, mpsc};
use std::{env, io, thread};

use rayon::{ThreadBuilder, ThreadPoolBuilder};

/// glibc reserves 64 MiB of addresses for each thread's heap. Threads get a quarter of a limit.
const ADDRESSES_PER_THREAD: u64 = 256 << 20;

/// Under a limit on memory, starts the pool before the library can start one that is too large.
/// Otherwise a small plan needs no pool at all.
pub fn fit_to_memory_limit() {
    if memory_limit().is_some() {
        start();
    }
}

/// Starts the pool. The calling thread would only wait for it, so it joins.
pub fn start() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        // A thread can join only one pool, so it must be known first how many others there are.
        let spawned: Vec<_> = (1..wanted()).map_while(|_| spawn_idle().ok()).collect();
        let mut idle = spawned.iter();
        let pool = ThreadPoolBuilder::new()
            .num_threads(spawned.len() + 1)
            .use_current_thread()
            .spawn_handler(|worker| {
                let sent = idle.next().and_then(|thread| thread.send(worker).ok());
                sent.ok_or_else(|| io::Error::other("no thread is left"))
            })
            .build();
        // As this thread is in the pool, all its work goes there. The global pool would do as well,
        // but building that waits until each thread is awake.
        std::mem::forget(pool);
    });
}

/// A thread that waits to be given its place in the pool.
fn spawn_idle() -> io::Result<mpsc::Sender<ThreadBuilder>> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || receiver.recv().map(ThreadBuilder::run))?;
    Ok(sender)
}

fn wanted() -> u64 {
    let asked = env::var("RAYON_NUM_THREADS").ok().and_then(|count| count.parse().ok());
    let count = asked.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZero::get);
    let affordable = memory_limit().map_or(u64::MAX, |limit| limit / ADDRESSES_PER_THREAD);
    affordable.min(count as u64)
}

/// The lower of `ulimit -v` and `ulimit -d`, in bytes.
#[cfg(unix)]
fn memory_limit() -> Option<u64> {
    use rustix::process::{Resource, getrlimit};

    [Resource::As, Resource::Data].into_iter().filter_map(|limit| getrlimit(limit).current).min()
}

#[cfg(not(unix))]
fn memory_limit() -> Option<u64> {
    None
}
