//! The system's allocator, set up for one large job, and an error when memory runs out.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};

#[cfg(target_env = "gnu")]
const HUGE_PAGE: usize = 2 << 20;

/// Gives each thread's heap huge pages, if a plan of `size` bytes is going to fill them.
///
/// A process that has just started pays a page fault for each 4 KiB of heap, which comes to a
/// sixth of its time. A long-lived host has a warm heap, so the library does none of this.
#[cfg(target_env = "gnu")]
pub fn prepare_for(size: usize) {
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

    /// glibc serves no larger block from its heap.
    const LARGEST_BLOCK: usize = 32 << 20;

    static IS_PREPARED: AtomicBool = AtomicBool::new(false);

    let share = size / rayon::current_num_threads();
    if share < HUGE_PAGE / 4 || IS_PREPARED.swap(true, Relaxed) {
        return;
    }
    // Up to one huge page is lost to alignment, and one more to rounding down.
    let share = (share + 2 * HUGE_PAGE).min(LARGEST_BLOCK - HUGE_PAGE);
    // SAFETY: these only set the sizes at which memory is asked for and given back.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGEST_BLOCK as i32);
        libc::mallopt(libc::M_TRIM_THRESHOLD, i32::MAX);
    }
    // Waiting for the other threads to wake would take longer than the work.
    rayon::spawn_broadcast(move |thread| {
        if thread.index() != 0 {
            advise(share);
        }
    });
    advise(share);
}

/// Asks for huge pages for the next `share` bytes of this thread's heap. What is given back of a
/// block stays in that heap, and keeps the advice.
#[cfg(target_env = "gnu")]
fn advise(share: usize) {
    let layout = Layout::array::<u8>(share).expect("this is a small size");
    // SAFETY: the size is not zero, the advice is for whole pages within the block and leaves
    // their content alone, and the block is shrunk with its own layout.
    unsafe {
        let block = System.alloc(layout);
        if !block.is_null() {
            let skipped = block.align_offset(HUGE_PAGE);
            let len = (share - skipped) / HUGE_PAGE * HUGE_PAGE;
            libc::madvise(block.add(skipped).cast(), len, libc::MADV_HUGEPAGE);
            // What comes before the first huge page is left taken, so that it is not used first.
            std::hint::black_box(System.realloc(block, layout, skipped.max(1)));
        }
    }
}

#[global_allocator]
static HEAP: ExitWhenFull = ExitWhenFull;

/// The system's allocator, but where Rust would abort, it ends the command with an error.
struct ExitWhenFull;

fn or_exit(block: *mut u8) -> *mut u8 {
    const MESSAGE: &[u8] =
        b"error[out_of_memory]: memory ran out; raise the limit on it, such as `ulimit -v`\n";
    if block.is_null() {
        // SAFETY: the pointer and length are those of `MESSAGE`, and neither call allocates.
        unsafe {
            libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
            libc::_exit(2);
        }
    }
    block
}

// SAFETY: each method hands its arguments, and so its caller's promises, on to `System`.
unsafe impl GlobalAlloc for ExitWhenFull {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: see above.
        or_exit(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: see above.
        or_exit(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: see above.
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: see above.
        or_exit(unsafe { System.realloc(block, layout, size) })
    }
}
