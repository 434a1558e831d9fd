//! Plain blocking Rust as interleaved tasks, with no `async` keyword. docs/frontends.md has the
//! commands that build it.
use std::ffi::{c_int, c_void};
use std::panic;
use std::ptr::null_mut;

type Entry = extern "C" fn(*mut c_void) -> *mut c_void;

extern "C" {
    fn lull_run(entry: Entry, argument: *mut c_void) -> *mut c_void;
    fn lull_spawn(entry: Entry, argument: *mut c_void) -> *mut c_void;
    fn lull_task_drop(task: *mut c_void);
    fn lull_yield() -> c_int;
}

extern "C" fn call_boxed<F: FnOnce()>(closure: *mut c_void) -> *mut c_void {
    // SAFETY: `spawn` and `run` pass a box of this type, once.
    unsafe { Box::from_raw(closure.cast::<F>())() };
    null_mut()
}

fn spawn<F: FnOnce() + 'static>(work: F) {
    unsafe {
        lull_task_drop(lull_spawn(
            call_boxed::<F>,
            Box::into_raw(Box::new(work)).cast(),
        ))
    }
}

fn run<F: FnOnce()>(work: F) {
    unsafe { lull_run(call_boxed::<F>, Box::into_raw(Box::new(work)).cast()) };
}

fn give_way() {
    unsafe { lull_yield() };
}

struct Noisy(String);

impl Drop for Noisy {
    fn drop(&mut self) {
        give_way();
        println!("drop {}", self.0);
    }
}

#[inline(never)]
fn sum(name: &str, numbers: &[u32]) -> u32 {
    let _inner = Noisy(format!("{name} inner"));
    let add = |total, &number: &u32| {
        give_way();
        assert!(number != 0, "a zero");
        println!("{name} adds {number}");
        total + number
    };
    numbers.iter().fold(0, add)
}

#[inline(never)]
fn report(name: &str, numbers: &[u32]) {
    let _first = Noisy(format!("{name} first"));
    let _second = Noisy(format!("{name} second"));
    println!("{name} has {}", sum(name, numbers));
}

fn main() {
    panic::set_hook(Box::new(|_| println!("panic")));
    run(|| {
        for (name, numbers) in [("a", vec![1, 2, 3]), ("b", vec![10, 0, 30])] {
            spawn(move || {
                let outcome = panic::catch_unwind(|| report(name, &numbers));
                println!(
                    "{name} {}",
                    if outcome.is_ok() {
                        "returned"
                    } else {
                        "panicked"
                    }
                );
            });
        }
    });
}
