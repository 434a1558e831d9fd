//! What the tokio programs share.

use tokio::task::JoinHandle;

#[cfg(not(feature = "self-wake"))]
pub use tokio::task::yield_now;

#[cfg(feature = "self-wake")]
pub fn yield_now() -> impl std::future::Future<Output = ()> {
    let mut yielded = false;
    std::future::poll_fn(move |cx| {
        if std::mem::replace(&mut yielded, true) {
            return std::task::Poll::Ready(());
        }
        cx.waker().wake_by_ref();
        std::task::Poll::Pending
    })
}

pub fn scramble(i: u64) -> u64 {
    i.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 33
}

pub fn mix(acc: u64, k: u64) -> u64 {
    acc.wrapping_mul(31).wrapping_add(k)
}

pub async fn join_all(handles: impl IntoIterator<Item = JoinHandle<u64>>) -> u64 {
    let mut sum = 0u64;
    for handle in handles {
        sum = sum.wrapping_add(handle.await.unwrap());
    }
    sum
}
