kernel void blend(global float4* out, read_only image2d_t image, write_only image3d_t volume, sampler_t sampler,
                  local float4* staged, float2 at, uchar count) {
    staged[get_local_id(0)] = read_imagef(image, sampler, at);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = staged[0];
    write_imagei(volume, (int4)(0), (int4)(count));
}
