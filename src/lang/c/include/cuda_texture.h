// The 23 fetches and 14 surface functions of CUDA and HIP, on objects and on references.

typedef __tf_texture cudaTextureObject_t, hipTextureObject_t, CUtexObject;
typedef __tf_surface cudaSurfaceObject_t, hipSurfaceObject_t, CUsurfObject;

enum cudaTextureReadMode {
    cudaReadModeElementType, cudaReadModeNormalizedFloat,
    hipReadModeElementType = 0, hipReadModeNormalizedFloat
};
enum cudaTextureFilterMode { cudaFilterModePoint, cudaFilterModeLinear, hipFilterModePoint = 0, hipFilterModeLinear };
enum cudaTextureAddressMode {
    cudaAddressModeWrap, cudaAddressModeClamp, cudaAddressModeMirror, cudaAddressModeBorder,
    hipAddressModeWrap = 0, hipAddressModeClamp, hipAddressModeMirror, hipAddressModeBorder
};
enum cudaSurfaceBoundaryMode {
    cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap,
    hipBoundaryModeZero = 0, hipBoundaryModeClamp, hipBoundaryModeTrap
};
typedef cudaTextureReadMode hipTextureReadMode;
typedef cudaTextureFilterMode hipTextureFilterMode;
typedef cudaTextureAddressMode hipTextureAddressMode;
typedef cudaSurfaceBoundaryMode hipSurfaceBoundaryMode;

#define cudaTextureType1D 0x01
#define cudaTextureType2D 0x02
#define cudaTextureType3D 0x03
#define cudaTextureTypeCubemap 0x0c
#define cudaTextureType1DLayered 0xf1
#define cudaTextureType2DLayered 0xf2
#define cudaTextureTypeCubemapLayered 0xfc
#define hipTextureType1D 0x01
#define hipTextureType2D 0x02
#define hipTextureType3D 0x03
#define hipTextureTypeCubemap 0x0c
#define hipTextureType1DLayered 0xf1
#define hipTextureType2DLayered 0xf2
#define hipTextureTypeCubemapLayered 0xfc
#define cudaSurfaceType1D 0x01
#define cudaSurfaceType2D 0x02
#define cudaSurfaceType3D 0x03
#define cudaSurfaceTypeCubemap 0x0c
#define cudaSurfaceType1DLayered 0xf1
#define cudaSurfaceType2DLayered 0xf2
#define cudaSurfaceTypeCubemapLayered 0xfc
#define hipSurfaceType1D 0x01
#define hipSurfaceType2D 0x02
#define hipSurfaceType3D 0x03
#define hipSurfaceTypeCubemap 0x0c
#define hipSurfaceType1DLayered 0xf1
#define hipSurfaceType2DLayered 0xf2
#define hipSurfaceTypeCubemapLayered 0xfc

template <class T, int type = 1, cudaTextureReadMode mode = cudaReadModeElementType> struct texture {
    __tf_texture __tf_handle;
};
template <class T, int type = 1> struct surface { __tf_surface __tf_handle; };

namespace __tf {

// What a fetch and a gather return from a reference to texels of type T.
template <class T, cudaTextureReadMode mode> struct fetched {
    typedef typename conditional<mode == cudaReadModeNormalizedFloat, float, T>::type type;
    typedef __tf_vector<type, 4> gathered;
};
template <class T, int N, cudaTextureReadMode mode> struct fetched<__tf_vector<T, N>, mode> {
    typedef __tf_vector<typename fetched<T, mode>::type, N> type;
    typedef typename fetched<T, mode>::gathered gathered;
};

}

#define __tf_list(...) __VA_ARGS__

// `result` names the member of `fetched`. The rest are the accessor's arguments.
#define __tf_fetch_as(result, name, parameters, ...) \
    template <class T> T name(__tf_texture object, __tf_list parameters) { \
        return __tf_access<T>(#name, object, __VA_ARGS__); \
    } \
    template <class T> void name(T* to, __tf_texture object, __tf_list parameters) { \
        *to = __tf_access<T>(#name, object, __VA_ARGS__); \
    } \
    template <class T, int type, cudaTextureReadMode mode> \
    auto name(texture<T, type, mode> reference, __tf_list parameters) { \
        return __tf_access<typename __tf::fetched<T, mode>::result>(#name, reference.__tf_handle, __VA_ARGS__); \
    }
#define __tf_fetch(...) __tf_fetch_as(type, __VA_ARGS__)

// A fetch with its forms for a level and for gradients. Those in three dimensions have a fourth lane, which is unused.
#define __tf_fetches(name, Gradient, gradients, parameters, ...) \
    __tf_fetch(name, parameters, __VA_ARGS__) \
    __tf_fetch(name##Lod, (__tf_list parameters, float level), __VA_ARGS__, level) \
    __tf_fetch(name##Grad, (__tf_list parameters, Gradient dx, Gradient dy), __VA_ARGS__, __tf_list gradients)
#define __tf_spatial (dx.x, dx.y, dx.z, dy.x, dy.y, dy.z)

__tf_fetch(tex1Dfetch, (int x), x)
__tf_fetch_as(gathered, tex2Dgather, (float x, float y, int channel = 0), x, y, channel)
__tf_fetches(tex1D, float, (dx, dy), (float x), x)
__tf_fetches(tex2D, float2, (dx, dy), (float x, float y), x, y)
__tf_fetches(tex3D, float4, __tf_spatial, (float x, float y, float z), x, y, z)
__tf_fetches(tex1DLayered, float, (dx, dy), (float x, int layer), x, layer)
__tf_fetches(tex2DLayered, float2, (dx, dy), (float x, float y, int layer), x, y, layer)
__tf_fetches(texCubemap, float4, __tf_spatial, (float x, float y, float z), x, y, z)
__tf_fetches(texCubemapLayered, float4, __tf_spatial, (float x, float y, float z, int layer), x, y, z, layer)

#define __tf_mode cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap
#define __tf_surfaces(read, write, parameters, ...) \
    template <class T> T read(__tf_surface object, __tf_list parameters, __tf_mode) { \
        return __tf_access<T>(#read, object, __VA_ARGS__, (unsigned)mode); \
    } \
    template <class T> void read(T* to, __tf_surface object, __tf_list parameters, __tf_mode) { \
        *to = read<T>(object, __VA_ARGS__, mode); \
    } \
    template <class T> void write(T value, __tf_surface object, __tf_list parameters, __tf_mode) { \
        __tf_access<void>(#write, object, value, __VA_ARGS__, (unsigned)mode); \
    } \
    template <class T, class S, int type, class... Place> T read(surface<S, type> reference, Place... place) { \
        return read<T>(reference.__tf_handle, place...); \
    } \
    template <class T, class S, int type, class... Place> \
    void read(T* to, surface<S, type> reference, Place... place) { \
        *to = read<T>(reference.__tf_handle, place...); \
    } \
    template <class T, class S, int type, class... Place> \
    void write(T value, surface<S, type> reference, Place... place) { \
        write(value, reference.__tf_handle, place...); \
    }

__tf_surfaces(surf1Dread, surf1Dwrite, (int x), x)
__tf_surfaces(surf2Dread, surf2Dwrite, (int x, int y), x, y)
__tf_surfaces(surf3Dread, surf3Dwrite, (int x, int y, int z), x, y, z)
__tf_surfaces(surf1DLayeredread, surf1DLayeredwrite, (int x, int layer), x, layer)
__tf_surfaces(surf2DLayeredread, surf2DLayeredwrite, (int x, int y, int layer), x, y, layer)
__tf_surfaces(surfCubemapread, surfCubemapwrite, (int x, int y, int face), x, y, face)
__tf_surfaces(surfCubemapLayeredread, surfCubemapLayeredwrite, (int x, int y, int layer_face), x, y, layer_face)

#undef __tf_list
#undef __tf_fetch_as
#undef __tf_fetch
#undef __tf_fetches
#undef __tf_spatial
#undef __tf_mode
#undef __tf_surfaces
