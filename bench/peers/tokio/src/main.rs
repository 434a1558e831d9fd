//! Async Rust on tokio's current-thread runtime.  Usage: tokio WORKLOAD N
//! The variants are Cargo features, described in Cargo.toml.

use std::future::Future;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};
use tokio::sync::{mpsc, oneshot, Mutex, Notify};
use tokio::task::JoinHandle;

#[cfg(not(feature = "local"))]
use tokio::task::spawn;
#[cfg(feature = "local")]
use tokio::task::spawn_local as spawn;

#[cfg(feature = "free-list")]
mod free_list;
mod shared;
use shared::{join_all, mix, scramble, yield_now};

static LEAF_SUSPENDS: AtomicBool = AtomicBool::new(false);
static PARKED_BYTES: AtomicU64 = AtomicU64::new(0);

fn leaf_suspends() -> bool {
    // SAFETY: the flag is only used on the runtime's thread.
    unsafe { LEAF_SUSPENDS.as_ptr().read_volatile() }
}

fn cpu_nanos() -> f64 {
    extern "C" {
        fn clock() -> std::ffi::c_long;
    }
    // SAFETY: clock() has no preconditions; it counts microseconds.
    unsafe { clock() as f64 * 1000.0 }
}

fn resident_bytes() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find(|l| l.starts_with("VmRSS:")).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap() * 1024
}

/// Keeps a future's poll out of line.  `#[inline(never)]` on an `async fn`
/// covers only the function that builds the future.
struct Call<F>(F);

impl<F: Future> Future for Call<F> {
    type Output = F::Output;

    #[cfg_attr(not(feature = "inline-polls"), inline(never))]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<F::Output> {
        // SAFETY: the field is never moved out of a pinned Call.
        unsafe { self.map_unchecked_mut(|call| &mut call.0) }.poll(cx)
    }
}

async fn fib(n: u64) -> u64 {
    if n < 2 {
        if leaf_suspends() {
            yield_now().await;
        }
        return n;
    }
    let a = Box::pin(fib(n - 1)).await;
    a + Box::pin(fib(n - 2)).await
}

fn fib_calls(n: u64) -> u64 {
    2 * (0..n).fold((1, 1), |(a, b), _| (b, a + b)).0 - 1
}

async fn level1(x: u64) -> u64 {
    if leaf_suspends() {
        yield_now().await;
    }
    mix(x, 1)
}

macro_rules! levels {
    ($($name:ident $k:literal $below:ident),*) => {$(
        async fn $name(x: u64) -> u64 {
            mix(Call($below(x)).await, $k)
        }
    )*};
}
levels!(level2 2 level1, level3 3 level2, level4 4 level3, level5 5 level4,
        level6 6 level5, level7 7 level6, level8 8 level7);

async fn chain(n: u64) -> u64 {
    let mut sum = 0u64;
    for i in 0..n {
        sum = sum.wrapping_add(Call(level8(i)).await);
    }
    sum
}

async fn yielder(mut sum: u64, rounds: u64) -> u64 {
    for i in 0..rounds {
        yield_now().await;
        sum += i;
    }
    sum
}

async fn descend(depth: u64, n: u64) -> u64 {
    if depth > 1 {
        return mix(Box::pin(descend(depth - 1, n)).await, depth);
    }
    yielder(0, n).await
}

async fn yield_many(n: u64) -> u64 {
    join_all((0..1000).map(|id| spawn(yielder(id, n / 1000))).collect::<Vec<_>>()).await
}

async fn pingpong(n: u64) -> u64 {
    let (ping, mut pinged) = mpsc::channel::<u64>(1);
    let (pong, mut ponged) = mpsc::channel::<u64>(1);
    spawn(async move {
        while let Some(v) = pinged.recv().await {
            pong.send(v + 1).await.unwrap();
        }
    });
    let mut v = 0;
    for _ in 0..n / 2 {
        ping.send(v + 1).await.unwrap();
        v = ponged.recv().await.unwrap();
    }
    v
}

async fn spawn_many(n: u64) -> u64 {
    let mut handles = Vec::with_capacity(1000);
    let mut sum = 0u64;
    for batch in 0..n / 1000 {
        handles.extend((batch * 1000..).take(1000).map(|i| spawn(async move { mix(i, 7) })));
        sum = sum.wrapping_add(join_all(handles.drain(..)).await);
    }
    sum
}

async fn locker(counter: Arc<Mutex<u64>>, rounds: u64) -> u64 {
    for _ in 0..rounds {
        let mut guard = counter.lock().await;
        let seen = *guard;
        yield_now().await;
        *guard = seen + 1;
    }
    0
}

async fn mutex(n: u64) -> u64 {
    let counter = Arc::new(Mutex::new(0));
    join_all((0..100).map(|_| spawn(locker(counter.clone(), n / 100))).collect::<Vec<_>>()).await;
    let total = *counter.lock().await;
    total
}

/// Collects one value from each of many detached tasks.  They all run on one
/// thread, so plain loads and stores suffice.
mod tally {
    use super::*;

    pub static STARTED: AtomicU64 = AtomicU64::new(0);
    static LEFT: AtomicU64 = AtomicU64::new(0);
    static SUM: AtomicU64 = AtomicU64::new(0);
    static DONE: std::sync::LazyLock<Notify> = std::sync::LazyLock::new(Notify::new);

    pub fn expect(count: u64) {
        LEFT.store(count, Relaxed);
    }

    pub fn add(v: u64) {
        SUM.store(SUM.load(Relaxed) + v, Relaxed);
        LEFT.store(LEFT.load(Relaxed) - 1, Relaxed);
        if LEFT.load(Relaxed) == 0 {
            DONE.notify_one();
        }
    }

    pub async fn total() -> u64 {
        DONE.notified().await;
        SUM.load(Relaxed)
    }
}

async fn timers(n: u64) -> u64 {
    tally::expect(n);
    for i in 0..n {
        let ms = 1 + scramble(i) % 100;
        spawn(async move {
            tokio::time::sleep(Duration::from_millis(ms)).await;
            tally::add(ms);
        });
    }
    tally::total().await
}

async fn parked(n: u64) -> u64 {
    tally::expect(n);
    let before = resident_bytes();
    let mut events = Vec::with_capacity(n as usize);
    for a in 0..n {
        let (fire, event) = oneshot::channel::<()>();
        let b = scramble(a);
        events.push(fire);
        spawn(async move {
            tally::STARTED.fetch_add(1, Relaxed);
            event.await.unwrap();
            tally::add(a ^ b);
        });
    }
    while tally::STARTED.load(Relaxed) < n {
        yield_now().await;
    }
    PARKED_BYTES.store(resident_bytes() - before, Relaxed);
    for fire in events {
        fire.send(()).unwrap();
    }
    tally::total().await
}

async fn cross_thread(n: u64) -> u64 {
    let (ping, mut pinged) = mpsc::unbounded_channel::<u64>();
    let (pong, mut ponged) = mpsc::unbounded_channel::<u64>();
    let thread = std::thread::spawn(move || {
        while let Some(v) = pinged.blocking_recv() {
            pong.send(v + 1).unwrap();
        }
    });
    let mut v = 0;
    for _ in 0..n {
        ping.send(v).unwrap();
        v = ponged.recv().await.unwrap();
    }
    drop(ping);
    thread.join().unwrap();
    v
}

/// The read buffers are larger than a message: a short read tells tokio that
/// the socket is drained, which saves a failing system call.
#[cfg(feature = "net")]
async fn echo(n: u64) -> u64 {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    const MESSAGE: usize = 64;

    let mut handles = Vec::new();
    for _ in 0..64 {
        let (mut server, mut client) = tokio::net::UnixStream::pair().unwrap();
        handles.push(spawn(async move {
            let mut buf = [0; 2 * MESSAGE];
            loop {
                match server.read(&mut buf).await.unwrap() {
                    0 => return 0,
                    got => server.write_all(&buf[..got]).await.unwrap(),
                }
            }
        }));
        handles.push(spawn(async move {
            let (mut request, mut reply) = ([0; MESSAGE], [0; 2 * MESSAGE]);
            let mut sum = 0;
            for i in 0..n / 64 {
                request[..8].copy_from_slice(&i.to_le_bytes());
                client.write_all(&request).await.unwrap();
                let mut have = 0;
                while have < MESSAGE {
                    let got = client.read(&mut reply[have..]).await.unwrap();
                    assert!(got > 0, "end of stream");
                    have += got;
                }
                sum += u64::from_le_bytes(reply[..8].try_into().unwrap());
            }
            sum
        }));
    }
    join_all(handles).await
}

fn usage() -> ! {
    eprintln!("usage: tokio WORKLOAD N");
    std::process::exit(2)
}

/// Workloads run as spawned tasks, not as the future given to block_on.
fn start(name: &str, n: u64) -> JoinHandle<u64> {
    LEAF_SUSPENDS.store(name == "chain-suspend", Relaxed);
    match name {
        "fib" => spawn(fib(n)),
        "chain" | "chain-suspend" => spawn(chain(n)),
        "deep-resume" => spawn(descend(64, n)),
        "yield" => spawn(yield_many(n)),
        "pingpong" => spawn(pingpong(n)),
        "spawn" => spawn(spawn_many(n)),
        "mutex" => spawn(mutex(n)),
        "timers" => spawn(timers(n)),
        "parked" => spawn(parked(n)),
        "cross-thread" => spawn(cross_thread(n)),
        #[cfg(feature = "net")]
        "echo" => spawn(echo(n)),
        _ => usage(),
    }
}

fn main() {
    let args: Vec<String> = std::env::args().collect();
    let [_, name, n] = &args[..] else { usage() };
    let Ok(n @ 1..) = n.parse::<u64>() else { usage() };
    let name = name.as_str();

    let mut builder = tokio::runtime::Builder::new_current_thread();
    if cfg!(feature = "all-drivers") || name == "echo" {
        builder.enable_all();
    } else if name == "timers" {
        builder.enable_time();
    }
    let runtime = builder.build().unwrap();

    let measure = async {
        let (cpu, began) = (cpu_nanos(), Instant::now());
        let checksum = start(name, n).await.unwrap();
        let wall = began.elapsed().as_nanos() as f64;
        let per_op = match name {
            "fib" => wall / fib_calls(n) as f64,
            "timers" => (cpu_nanos() - cpu) / n as f64,
            "parked" => PARKED_BYTES.load(Relaxed) as f64 / n as f64,
            _ => wall / n as f64,
        };
        println!("{name} {per_op:.2} {checksum}");
    };
    if cfg!(feature = "local") {
        tokio::task::LocalSet::new().block_on(&runtime, measure)
    } else {
        runtime.block_on(measure)
    }
}
