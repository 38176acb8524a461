//! The allocator: huge pages for the index of a large plan, and an error when memory runs out.
//!
//! A process that has just started pays a page fault for each 4 KiB of heap, which came to a
//! millisecond for a 32 MiB plan. General allocators that use huge pages cost 20 MiB more than the
//! system's. A long-lived host has a warm heap, so the library does none of this.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use memmap2::{MmapOptions, MmapRaw};

const REGION_SIZE: usize = 4 << 20;
/// Smaller blocks are soon freed and used again, and larger ones would use the region up.
const BLOCK_SIZES: std::ops::RangeInclusive<usize> = 8 << 10..=256 << 10;
const ALIGNMENT: usize = 64;

static REGION: OnceLock<MmapRaw> = OnceLock::new();
static USED: AtomicUsize = AtomicUsize::new(0);

#[global_allocator]
static HEAP: Heap = Heap;

/// The system's allocator, after a region whose blocks are handed out once and never taken back.
struct Heap;

/// Opens the region if an input of `size` bytes is worth it.
pub fn prepare_for(size: usize) {
    if size >= REGION_SIZE
        && let Ok(map) = MmapOptions::new().len(REGION_SIZE).map_anon()
        && map.advise(memmap2::Advice::HugePage).is_ok()
    {
        REGION.get_or_init(|| map.into());
    }
}

/// A block of the region, which has never been used and so is zeroed.
fn take(layout: Layout) -> Option<*mut u8> {
    if !BLOCK_SIZES.contains(&layout.size()) || layout.align() > ALIGNMENT {
        return None;
    }
    let (region, size) = (REGION.get()?, layout.size().next_multiple_of(ALIGNMENT));
    let mut start = USED.load(Relaxed);
    while start + size <= REGION_SIZE {
        match USED.compare_exchange_weak(start, start + size, Relaxed, Relaxed) {
            Ok(_) => return Some(region.as_mut_ptr().wrapping_add(start)),
            Err(used) => start = used,
        }
    }
    None
}

/// Ends the command with an error if the system had no block to give, where Rust would abort.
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

fn is_in_region(block: *mut u8) -> bool {
    REGION
        .get()
        .is_some_and(|region| block.addr().wrapping_sub(region.as_ptr().addr()) < REGION_SIZE)
}

// SAFETY: a block of the region is aligned, lies within a map that is never unmapped, and is given
// out once. Every other block comes from `System` and goes back to it, with the caller's layout.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises about `layout` are the ones that `System` needs.
        take(layout).unwrap_or_else(|| or_exit(unsafe { System.alloc(layout) }))
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as in `alloc`.
        take(layout).unwrap_or_else(|| or_exit(unsafe { System.alloc_zeroed(layout) }))
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if !is_in_region(block) {
            // SAFETY: the block came from `System`, with this layout.
            unsafe { System.dealloc(block, layout) }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises that `size` makes a valid layout and that `block` holds
        // `layout.size()` bytes. A new block is never null, and cannot overlap it.
        unsafe {
            if !is_in_region(block) {
                return or_exit(System.realloc(block, layout, size));
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            moved.copy_from_nonoverlapping(block, size.min(layout.size()));
            moved
        }
    }
}
