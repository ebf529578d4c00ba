//! Copies a box between two slices of host memory, on several threads if it is large.

use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};
use wgpu::WriteOnly;

use crate::desc::Strides;

/// One thread cannot saturate the bus, but less than this is not worth waking another for.
const BYTES_FOR_ONE_THREAD: u64 = 512 << 10;
const MOST_THREADS: usize = 16;

/// Not rayon's global pool, whose threads may all be the caller's, waiting for this copy.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    ThreadPoolBuilder::new().num_threads(threads).thread_name(|_| "texfetch copy".into()).build().ok()
});

pub(super) fn copy_box(source: &[u8], from: Strides, target: WriteOnly<'_, [u8]>, to: Strides, mut size: [u64; 3]) {
    let bytes = size.iter().product();
    if from.is_contiguous(size) && to.is_contiguous(size) {
        size = [bytes, 1, 1];
    }
    // While it waited, a worker of the caller's pool would start other jobs, which could need a lock that it holds.
    if bytes > BYTES_FOR_ONE_THREAD
        && rayon::current_thread_index().is_none()
        && let Some(pool) = &*POOL
    {
        pool.install(|| copy_halves(source, from, target, to, size));
    } else {
        copy_rows(source, from, target, to, size);
    }
}

fn copy_halves(source: &[u8], from: Strides, target: WriteOnly<'_, [u8]>, to: Strides, size: [u64; 3]) {
    if size.iter().product::<u64>() <= BYTES_FOR_ONE_THREAD {
        return copy_rows(source, from, target, to, size);
    }
    let axis = size.iter().rposition(|&count| count > 1).expect("it is large");
    let (mut first, mut second, mut middle) = (size, size, [0; 3]);
    middle[axis] = size[axis] / 2;
    (first[axis], second[axis]) = (middle[axis], size[axis] - middle[axis]);
    let (before, after) = target.split_at(to.at(middle).offset as usize);
    rayon::join(
        || copy_halves(source, from, before, to, first),
        || copy_halves(source, from.at(middle), after, Strides { offset: 0, ..to }, second),
    );
}

fn copy_rows(source: &[u8], from: Strides, mut target: WriteOnly<'_, [u8]>, to: Strides, size: [u64; 3]) {
    for at in (0..size[2]).flat_map(|z| (0..size[1]).map(move |y| [0, y, z])) {
        let [start, place, length] = [from.at(at).offset, to.at(at).offset, size[0]].map(|bytes| bytes as usize);
        target.slice(place..place + length).copy_from_slice(&source[start..start + length]);
    }
}
