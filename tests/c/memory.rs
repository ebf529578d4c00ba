//! Buffers as C sees them: narrow stores, aliases, accesses out of range, and the adapter's count of bindings.

use texfetch::{Argument, Result, TextureDesc};

use crate::{assert_refused, devices, kernel, row_texture};

#[test]
fn narrow_stores_leave_the_neighbours_that_other_threads_write() -> Result<()> {
    let text = "__global__ void k(unsigned char* bytes, uchar3* triples, short* shorts, int count) {
        int i = threadIdx.x * gridDim.x + blockIdx.x;
        if (i >= count) return;
        bytes[i] += i;
        triples[i] = make_uchar3(3 * i, 3 * i + 1, 3 * i + 2);
        if (i % 3) shorts[i] = -i;
    }";
    for gpu in devices() {
        let [bytes, triples] = [gpu.upload(&[7_u8; 1003])?, gpu.upload(&[7_u8; 3005])?];
        let shorts = gpu.upload(&[7_i16; 1002])?;
        let arguments = (&bytes.slice(1..)?, &triples.slice(1..)?, &shorts.slice(1..)?, 1001);
        kernel(gpu, text)?.launch([16], [64], arguments)?;
        let framed = |inner: Vec<u8>| [vec![7], inner, vec![7]].concat();
        assert_eq!(bytes.read()?, framed((7..1008).map(|i| i as u8).collect()));
        assert_eq!(triples.read()?, framed((0..3003).map(|i| i as u8).collect()));
        assert_eq!(shorts.read()?[1..], Vec::from_iter((0..1001).map(|i| if i % 3 > 0 { -i } else { 7 })));
    }
    Ok(())
}

#[test]
fn two_arguments_can_be_the_same_memory() -> Result<()> {
    let text = "__global__ void k(int* to, const int* from, const unsigned char* bytes) {
        int before = from[0];
        to[0] = before + 10;
        to[1] = from[0];
        to[2] = bytes[0];
    }";
    for gpu in devices() {
        let (kernel, all) = (kernel(gpu, text)?, gpu.upload(&[1, 2, 3, 4])?);
        kernel.launch([1], [1], (&all, &all, &all))?;
        assert_eq!(all.read()?, [11, 11, 11, 4]);
        kernel.launch([1], [1], (&all.slice(1..)?, &all, &all.slice(1..)?))?;
        assert_eq!(all.read()?, [11, 21, 11, 21]);
        // The same kernel again, with no aliases.
        kernel.launch([1], [1], (&all, &gpu.upload(&[5])?, &gpu.upload(&[6_u8])?))?;
        assert_eq!(all.read()?, [15, 5, 6, 21]);
    }
    Ok(())
}

#[test]
fn a_kernel_writes_one_half_of_the_buffer_that_its_texture_reads() -> Result<()> {
    let text = "__global__ void k(float* p, cudaTextureObject_t t) {
        p[2 + threadIdx.x] = -tex1Dfetch<float>(t, threadIdx.x);
    }";
    for gpu in devices() {
        let all = gpu.upload(&[1.0_f32, 2.0, 0.0, 0.0])?;
        kernel(gpu, text)?.launch([1], [2], (&all, gpu.texture(&all, &TextureDesc::default())?))?;
        assert_eq!(all.read()?, [1.0, 2.0, -1.0, -2.0]);
    }
    Ok(())
}

#[test]
fn accesses_out_of_range_read_zero_and_are_dropped() -> Result<()> {
    try_indexes_outside(5)
}

#[test]
fn a_slice_ends_before_its_buffer_does() -> Result<()> {
    try_indexes_outside(6)
}

/// The kernels get the elements 1 to 4 of a buffer of `length` sevens.
fn try_indexes_outside(length: usize) -> Result<()> {
    let text = "template <class T, class Index> __global__ void k(T* p, int* seen, Index i) { *seen = p[i]; p[i] = 9; }
        template <class Index> __global__ void add(int* p, int* seen, Index i) { *seen = atomicAdd(p + i, 1); }";
    // Several of these come back into range if their bytes are counted in 32 bits.
    let long = [-1, 4, 1 << 30, 1 << 32, (1 << 32) + 1, -(1 << 32), 1 << 40, i64::MAX >> 3];
    let ints = [-1, 4, 1 << 30, (1 << 30) + 1, i32::MIN, i32::MAX];
    let indexes =
        [long.map(Argument::from).to_vec(), ints.map(Argument::from).to_vec(), vec![u32::MAX.into()]].concat();
    for gpu in devices() {
        let (module, seen) = (crate::cuda(gpu, text)?, gpu.alloc::<i32>(1)?);
        let (words, bytes) = (gpu.upload(&vec![7; length])?, gpu.upload(&vec![7_u8; length])?);
        let (some_words, some_bytes) = (Argument::from(&words.slice(1..5)?), Argument::from(&bytes.slice(1..5)?));
        for (name, memory) in [("k<int>", &some_words), ("k<unsigned char>", &some_bytes), ("add", &some_words)] {
            for index in &indexes {
                seen.fill(-1)?;
                module.kernel(name)?.launch([1], [1], (memory.clone(), &seen, index.clone()))?;
                let found = (seen.read()?, words.read()?, bytes.read()?);
                assert_eq!(found, (vec![0], vec![7; length], vec![7; length]), "{name} at {index:?}");
            }
        }
    }
    Ok(())
}

#[test]
fn local_and_shared_arrays_keep_their_neighbours_out_of_range() -> Result<()> {
    let text = "__global__ void k(int* out, int i, int zero) {
        __shared__ int s[2], t[2];
        int a[2] = {1, 2}, b[2] = {3, 4};
        s[0] = 5, s[1] = 6, t[0] = 7, t[1] = 8;
        a[i] = b[i] = s[i] = t[i] = 0;
        for (int j = zero; j < 2; j++) out[j] = 1000 * a[j] + 100 * b[j] + 10 * s[j] + t[j];
    }";
    for gpu in devices() {
        for index in [2, -1, 1 << 30] {
            assert_eq!(crate::output::<i32>(gpu, &kernel(gpu, text)?, 2, &[index.into(), 0.into()])?, [1357, 2468]);
        }
    }
    Ok(())
}

#[test]
fn null_and_empty_memory_read_zero() -> Result<()> {
    let text = "__global__ void k(int* out, int* p) { p[0] = 5; out[0] = p[0]; out[1] = p ? 1 : 2; }";
    for gpu in devices() {
        assert_eq!(crate::output::<i32>(gpu, &kernel(gpu, text)?, 2, &[Argument::NULL])?, [0, 2]);
        assert_eq!(crate::output::<i32>(gpu, &kernel(gpu, text)?, 1, &[(&gpu.alloc::<i32>(0)?).into()])?, [0]);
    }
    Ok(())
}

#[test]
fn more_buffers_or_textures_than_bindings_are_refused_with_both_numbers() -> Result<()> {
    let text = "__global__ void buffers(float* out, float** all, int count) { while (count--) *out += *all[count]; }
        __global__ void textures(float* out, cudaTextureObject_t* all, int count) {
            while (count--) *out += tex1D<float>(all[count], 0);
        }";
    let gpu = &devices()[1];
    let module = crate::cuda(gpu, text)?;
    let sum = |name, count: i32| -> Result<Vec<f32>> {
        let one = |_| {
            Ok(if name == "buffers" { (&gpu.upload(&[1.0_f32])?).into() } else { row_texture(gpu, &[1.0])?.into() })
        };
        let all: Vec<Argument> = (0..count).map(one).collect::<Result<_>>()?;
        crate::output(gpu, &module.kernel(name)?, 1, &[all.into(), count.into()])
    };
    assert_eq!([sum("buffers", 6)?, sum("textures", 12)?], [[6.0], [12.0]]);
    assert_refused(sum("buffers", 20), &["needs 2", "storage buffer", "has 8"]);
    assert_refused(sum("textures", 40), &["needs 40", "has 16"]);
    Ok(())
}
