//! Thread-local size-class free lists as the global allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::null_mut;

const GRAIN: usize = 16;
const LARGEST: usize = 1024;
const CHUNK: usize = 256 << 10;
// Blocks of one class are carved back to back from a chunk with this
// alignment, and so are aligned to any smaller power of two dividing their size.
const ALIGN: usize = 128;

struct Class {
    free: Cell<*mut u8>,
    cursor: Cell<*mut u8>,
    room: Cell<usize>,
}

thread_local! {
    static CLASSES: [Class; LARGEST / GRAIN + 1] = const {
        [const { Class { free: Cell::new(null_mut()), cursor: Cell::new(null_mut()), room: Cell::new(0) } };
            LARGEST / GRAIN + 1]
    };
}

#[inline(always)]
fn class_of(layout: Layout) -> Option<usize> {
    let size = layout.pad_to_align().size();
    (size <= LARGEST && layout.align() <= ALIGN).then(|| size.div_ceil(GRAIN))
}

#[cold]
unsafe fn carve(class: &Class, size: usize) -> *mut u8 {
    if class.room.get() < size {
        let chunk = System.alloc(Layout::from_size_align_unchecked(CHUNK, ALIGN));
        if chunk.is_null() {
            return chunk;
        }
        class.cursor.set(chunk);
        class.room.set(CHUNK);
    }
    class.room.set(class.room.get() - size);
    class.cursor.replace(class.cursor.get().add(size))
}

struct FreeLists;

#[global_allocator]
static ALLOCATOR: FreeLists = FreeLists;

unsafe impl GlobalAlloc for FreeLists {
    #[inline(always)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some(c) = class_of(layout) else { return System.alloc(layout) };
        CLASSES.with(|classes| {
            let block = classes[c].free.get();
            if block.is_null() {
                return carve(&classes[c], c * GRAIN);
            }
            classes[c].free.set(*block.cast());
            block
        })
    }

    #[inline(always)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let Some(c) = class_of(layout) else { return System.dealloc(block, layout) };
        CLASSES.with(|classes| *block.cast() = classes[c].free.replace(block))
    }
}
