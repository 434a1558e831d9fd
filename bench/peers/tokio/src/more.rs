//! tokio's side of the rows beyond the table.  Usage: more WORKLOAD N SIZE

use std::future::{pending, poll_fn, Future};
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, Instant};
use tokio::runtime::Builder;
use tokio::sync::{mpsc, Notify};
use tokio::task::{spawn, spawn_blocking, JoinHandle};

#[cfg(feature = "free-list")]
mod free_list;
mod shared;
use shared::{join_all, mix, scramble, yield_now};

async fn crowd(size: u64, start: impl Fn(u64) -> JoinHandle<u64>) -> u64 {
    join_all((0..size).map(start).collect::<Vec<_>>()).await
}

fn mixer<const HIGH: u64, const LOW: u64>(mut sum: u64, rounds: u64) -> JoinHandle<u64> {
    spawn(async move {
        for i in 0..rounds {
            yield_now().await;
            sum = sum.wrapping_mul(2 * (8 * HIGH + LOW) + 3).wrapping_add(i);
        }
        sum
    })
}

macro_rules! mixers {
    ($($high:literal)*) => {[$([
        mixer::<$high, 0>, mixer::<$high, 1>, mixer::<$high, 2>, mixer::<$high, 3>,
        mixer::<$high, 4>, mixer::<$high, 5>, mixer::<$high, 6>, mixer::<$high, 7>,
    ]),*]};
}
type Mixer = fn(u64, u64) -> JoinHandle<u64>;
static MIXERS: [[Mixer; 8]; 8] = mixers!(0 1 2 3 4 5 6 7);

async fn mixed(n: u64, size: u64) -> u64 {
    crowd(size, |id| MIXERS.as_flattened()[scramble(id) as usize % 64](id, n / size)).await
}

async fn fresh(depth: u64, x: u64) -> u64 {
    if depth > 1 {
        return mix(Box::pin(fresh(depth - 1, x)).await, depth);
    }
    yield_now().await;
    x
}

async fn fresh_chains(n: u64, depth: u64) -> u64 {
    let mut sum = 0u64;
    for i in 0..n {
        sum = sum.wrapping_add(fresh(depth, i).await);
    }
    sum
}

/// What `select!` does, for any number of events.
async fn any<const SIZE: usize>(n: u64) -> u64 {
    let events: Arc<[Notify; SIZE]> = Arc::new(std::array::from_fn(|_| Notify::new()));
    let fired = events.clone();
    spawn(async move {
        for i in 0..n as usize {
            fired[i % SIZE].notify_one();
            yield_now().await;
        }
    });
    let mut sum = 0;
    for _ in 0..n {
        let mut waits = pin!(events.each_ref().map(Notify::notified));
        sum += poll_fn(|cx| {
            // SAFETY: the array is pinned, and no element is moved out of it.
            let ready = unsafe { waits.as_mut().get_unchecked_mut() }
                .iter_mut()
                .position(|wait| unsafe { std::pin::Pin::new_unchecked(wait) }.poll(cx).is_ready());
            ready.map_or(Poll::Pending, Poll::Ready)
        })
        .await as u64;
    }
    sum
}

/// Each task waits under a timeout for an event that another task fires in the next round.
async fn timeouts(n: u64, size: u64) -> u64 {
    crowd(size, |_| {
        spawn(async move {
            let event = Arc::new(Notify::new());
            let fired = event.clone();
            spawn(async move {
                for _ in 0..n / size {
                    fired.notify_one();
                    yield_now().await;
                }
            });
            let mut in_time = 0;
            for _ in 0..n / size {
                let wait = tokio::time::timeout(Duration::from_secs(10), event.notified());
                in_time += wait.await.is_ok() as u64;
            }
            in_time
        })
    })
    .await
}

async fn cancel(n: u64, size: u64) -> u64 {
    let mut handles = Vec::new();
    let mut cancelled = 0;
    for _ in 0..n / size {
        handles.extend((0..size).map(|_| spawn(pending::<()>())));
        yield_now().await;
        handles.iter().for_each(JoinHandle::abort);
        for handle in handles.drain(..) {
            cancelled += handle.await.is_err() as u64;
        }
    }
    cancelled
}

async fn blocking(n: u64, size: u64) -> u64 {
    crowd(size, |_| {
        spawn(async move {
            let mut sum = 0;
            for i in 0..n / size {
                sum += spawn_blocking(move || mix(i, 7)).await.unwrap();
            }
            sum
        })
    })
    .await
}

async fn thread_channel(n: u64, capacity: u64) -> u64 {
    let (sender, mut receiver) = mpsc::channel(capacity as usize);
    let thread = std::thread::spawn(move || {
        Builder::new_current_thread().build().unwrap().block_on(async move {
            for i in 0..n {
                sender.send(i).await.unwrap();
            }
        })
    });
    let mut sum = 0;
    while let Some(item) = receiver.recv().await {
        sum += item;
    }
    thread.join().unwrap();
    sum
}

fn usage() -> ! {
    eprintln!("usage: more WORKLOAD N SIZE");
    std::process::exit(2)
}

fn start(name: &str, n: u64, size: u64) -> JoinHandle<u64> {
    match (name, size) {
        ("mix", _) => spawn(mixed(n, size)),
        ("fresh", _) => spawn(fresh_chains(n, size)),
        ("any", 2) => spawn(any::<2>(n)),
        ("any", 16) => spawn(any::<16>(n)),
        ("timeout", _) => spawn(timeouts(n, size)),
        ("cancel", _) => spawn(cancel(n, size)),
        ("blocking", _) => spawn(blocking(n, size)),
        ("thread-channel", _) => spawn(thread_channel(n, size)),
        _ => usage(),
    }
}

fn main() {
    let args: Vec<String> = std::env::args().collect();
    let [_, name, n, size] = &args[..] else { usage() };
    let (Ok(n @ 1..), Ok(size @ 1..)) = (n.parse::<u64>(), size.parse::<u64>()) else { usage() };

    let mut builder = Builder::new_current_thread();
    if name == "timeout" {
        builder.enable_time();
    }
    builder.build().unwrap().block_on(async {
        let began = Instant::now();
        let checksum = start(name, n, size).await.unwrap();
        println!("{name} {:.3} {checksum}", began.elapsed().as_nanos() as f64 / n as f64);
    })
}
