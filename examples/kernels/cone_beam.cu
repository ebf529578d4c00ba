// A cone-beam scan on a circle, and its reconstruction after Feldkamp, Davis and Kress.
//
// Lengths are in voxels, from the centre of the volume. The source circles the z axis, and the detector is taken to
// stand on that axis, facing it. The host defines ELLIPSOIDS and VIEWS.
#include <cuda_runtime.h>

constexpr float PI = 3.14159265f;

struct Scanner {
    int voxels;  // along each edge of the volume
    int pixels;  // along each edge of the detector
    float pixel_size;
    float source_distance;
};

// Its lengths are in halves of the volume's edge.
struct Ellipsoid {
    float3 centre;
    float3 radii;
    float angle;  // about z
    float density;
};

__constant__ Scanner scanner;
__constant__ Ellipsoid ellipsoids[ELLIPSOIDS];
// The cosine and the sine of each view's angle.
__constant__ float2 turns[VIEWS];

__device__ int3 position() {
    return make_int3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y, blockIdx.z);
}

// From the middle of a row of `count` cells to the centre of one of them.
__device__ float centred(int index, int count) { return index + 0.5f - 0.5f * count; }

__device__ float square(float value) { return value * value; }

// Adds up the ellipsoids. Their edges fade over about one voxel, as a scanner of this resolution would see them.
__global__ void draw_phantom(cudaSurfaceObject_t volume) {
    int3 at = position();
    if (at.x >= scanner.voxels || at.y >= scanner.voxels) return;

    float half_edge = 0.5f * scanner.voxels, sum = 0.0f;
    for (int i = 0; i < ELLIPSOIDS; i++) {
        const Ellipsoid& e = ellipsoids[i];
        float x = centred(at.x, scanner.voxels) / half_edge - e.centre.x;
        float y = centred(at.y, scanner.voxels) / half_edge - e.centre.y;
        float z = centred(at.z, scanner.voxels) / half_edge - e.centre.z;
        float c = cosf(e.angle), s = sinf(e.angle);
        float u = (c * x + s * y) / e.radii.x, v = (c * y - s * x) / e.radii.y;
        float reach = sqrtf(square(u) + square(v) + square(z / e.radii.z));
        sum += e.density * __saturatef(0.5f + (1.0f - reach) * e.radii.x * half_edge);
    }
    surf3Dwrite(sum, volume, at.x * (int)sizeof(float), at.y, at.z);
}

// Integrates the volume along the ray to each pixel of each view.
__global__ void project(float* projections, cudaTextureObject_t volume) {
    int3 at = position();
    if (at.x >= scanner.pixels || at.y >= scanner.pixels) return;

    float2 turn = turns[at.z];
    float u = centred(at.x, scanner.pixels) * scanner.pixel_size;
    float v = centred(at.y, scanner.pixels) * scanner.pixel_size;
    float distance = scanner.source_distance, length = sqrtf(square(distance) + square(u) + square(v));
    float2 source = make_float2(distance * turn.x, distance * turn.y);
    float3 step = make_float3((-u * turn.y - source.x) / length, (u * turn.x - source.y) / length, v / length);

    // The phantom lies within the volume's inner sphere, so only the chord through that counts.
    float half_edge = 0.5f * scanner.voxels, middle = square(distance) / length;
    float miss = distance * hypotf(u, v) / length;
    int steps = (int)ceilf(2.0f * sqrtf(fmaxf(square(half_edge) - square(miss), 0.0f)));
    float sum = 0.0f;
    for (int i = 0; i < steps; i++) {
        float t = middle + centred(i, steps);
        float x = source.x + t * step.x, y = source.y + t * step.y;
        sum += tex3D<float>(volume, x + half_edge, y + half_edge, t * step.z + half_edge);
    }
    projections[(at.z * scanner.pixels + at.y) * scanner.pixels + at.x] = sum;
}

// Weights each ray by the cosine of its slant, and convolves each row with the ramp filter of Ramachandran and
// Lakshminarayanan, which is zero at every even distance but 0.
__global__ void filter_rows(cudaSurfaceObject_t filtered, const float* projections) {
    int3 at = position();
    if (at.x >= scanner.pixels || at.y >= scanner.pixels) return;

    const float* row = projections + (at.z * scanner.pixels + at.y) * scanner.pixels;
    float distance = scanner.source_distance / scanner.pixel_size;
    float rest = square(distance) + square(centred(at.y, scanner.pixels));
    float sum = 0.25f * row[at.x] * distance * rsqrtf(rest + square(centred(at.x, scanner.pixels)));
    for (int x = 1 - at.x % 2; x < scanner.pixels; x += 2) {
        sum -= row[x] * distance * rsqrtf(rest + square(centred(x, scanner.pixels))) / square(PI * (x - at.x));
    }
    surf2DLayeredwrite(sum / scanner.pixel_size, filtered, at.x * (int)sizeof(float), at.y, at.z);
}

// Adds up, for each voxel, the filtered pixel behind it in each view.
__global__ void back_project(float* volume, cudaTextureObject_t filtered) {
    int3 at = position();
    if (at.x >= scanner.voxels || at.y >= scanner.voxels) return;

    float x = centred(at.x, scanner.voxels), y = centred(at.y, scanner.voxels), z = centred(at.z, scanner.voxels);
    float middle = 0.5f * scanner.pixels, sum = 0.0f;
    for (int view = 0; view < VIEWS; view++) {
        float2 turn = turns[view];
        float zoom = scanner.source_distance / (scanner.source_distance - x * turn.x - y * turn.y);
        float u = zoom * (y * turn.x - x * turn.y) / scanner.pixel_size, v = zoom * z / scanner.pixel_size;
        sum += square(zoom) * tex2DLayered<float>(filtered, u + middle, v + middle, view);
    }
    // A whole circle sees each line twice.
    volume[(at.z * scanner.voxels + at.y) * scanner.voxels + at.x] = sum * PI / VIEWS;
}
