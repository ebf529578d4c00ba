// OpenCL's image functions, with the constants of samplers and of channel formats.

#define CLK_NORMALIZED_COORDS_FALSE 0
#define CLK_NORMALIZED_COORDS_TRUE 1
#define CLK_ADDRESS_NONE 0
#define CLK_ADDRESS_CLAMP_TO_EDGE 2
#define CLK_ADDRESS_CLAMP 4
#define CLK_ADDRESS_REPEAT 6
#define CLK_ADDRESS_MIRRORED_REPEAT 8
#define CLK_FILTER_NEAREST 0x10
#define CLK_FILTER_LINEAR 0x20

#define CLK_R 0x10b0
#define CLK_A 0x10b1
#define CLK_RG 0x10b2
#define CLK_RA 0x10b3
#define CLK_RGB 0x10b4
#define CLK_RGBA 0x10b5
#define CLK_BGRA 0x10b6
#define CLK_ARGB 0x10b7
#define CLK_INTENSITY 0x10b8
#define CLK_LUMINANCE 0x10b9
#define CLK_Rx 0x10ba
#define CLK_RGx 0x10bb
#define CLK_RGBx 0x10bc
#define CLK_DEPTH 0x10bd
#define CLK_DEPTH_STENCIL 0x10be
#define CLK_sRGB 0x10bf
#define CLK_sRGBx 0x10c0
#define CLK_sRGBA 0x10c1
#define CLK_sBGRA 0x10c2
#define CLK_ABGR 0x10c3

#define CLK_SNORM_INT8 0x10d0
#define CLK_SNORM_INT16 0x10d1
#define CLK_UNORM_INT8 0x10d2
#define CLK_UNORM_INT16 0x10d3
#define CLK_UNORM_SHORT_565 0x10d4
#define CLK_UNORM_SHORT_555 0x10d5
#define CLK_UNORM_INT_101010 0x10d6
#define CLK_SIGNED_INT8 0x10d7
#define CLK_SIGNED_INT16 0x10d8
#define CLK_SIGNED_INT32 0x10d9
#define CLK_UNSIGNED_INT8 0x10da
#define CLK_UNSIGNED_INT16 0x10db
#define CLK_UNSIGNED_INT32 0x10dc
#define CLK_HALF_FLOAT 0x10dd
#define CLK_FLOAT 0x10de

// The lanes of a coordinate that count, each converted to T.
#define __tf_one(T) (T)at
#define __tf_two(T) (T)at.x, (T)at.y
#define __tf_three(T) (T)at.x, (T)at.y, (T)at.z

#define __tf_direct(read, write, Texel, Image, Index, lanes) \
    Texel read(Image image, Index at) { return __tf_access<Texel>(#read, image, lanes(int)); } \
    void write(Image image, Index at, Texel texel) { __tf_access<void>(#write, image, lanes(int), texel); }
#define __tf_sampled(read, Texel, Image, Coordinate, lanes) \
    Texel read(Image image, sampler_t sampler, Coordinate at) { \
        return __tf_access<Texel>(#read, image, sampler, lanes(float)); \
    }
#define __tf_query(Result, name, Image) Result name(Image image) { return __tf_access<Result>(#name, image); }

#define __tf_any_image(Image, Index, lanes) \
    __tf_direct(read_imagef, write_imagef, float4, Image, Index, lanes) \
    __tf_direct(read_imagei, write_imagei, int4, Image, Index, lanes) \
    __tf_direct(read_imageui, write_imageui, uint4, Image, Index, lanes) \
    __tf_query(int, get_image_width, Image) \
    __tf_query(int, get_image_channel_order, Image) \
    __tf_query(int, get_image_channel_data_type, Image)
#define __tf_sampled_at(Image, Coordinate, lanes) \
    __tf_sampled(read_imagef, float4, Image, Coordinate, lanes) \
    __tf_sampled(read_imagei, int4, Image, Coordinate, lanes) \
    __tf_sampled(read_imageui, uint4, Image, Coordinate, lanes)
#define __tf_sampled_image(Image, Index, Point, lanes) \
    __tf_any_image(Image, Index, lanes) __tf_sampled_at(Image, Index, lanes) __tf_sampled_at(Image, Point, lanes)

__tf_any_image(image1d_buffer_t, int, __tf_one)
__tf_sampled_image(image1d_t, int, float, __tf_one)
__tf_sampled_image(image1d_array_t, int2, float2, __tf_two)
__tf_sampled_image(image2d_t, int2, float2, __tf_two)
__tf_sampled_image(image2d_array_t, int4, float4, __tf_three)
__tf_sampled_image(image3d_t, int4, float4, __tf_three)

__tf_query(int, get_image_height, image2d_t)
__tf_query(int, get_image_height, image2d_array_t)
__tf_query(int, get_image_height, image3d_t)
__tf_query(int, get_image_depth, image3d_t)
__tf_query(int2, get_image_dim, image2d_t)
__tf_query(int2, get_image_dim, image2d_array_t)
__tf_query(int4, get_image_dim, image3d_t)
size_t get_image_array_size(image1d_array_t image) { return (unsigned)__tf_access<int>("get_image_array_size", image); }
size_t get_image_array_size(image2d_array_t image) { return (unsigned)__tf_access<int>("get_image_array_size", image); }

#undef __tf_one
#undef __tf_two
#undef __tf_three
#undef __tf_direct
#undef __tf_sampled
#undef __tf_query
#undef __tf_any_image
#undef __tf_sampled_at
#undef __tf_sampled_image
