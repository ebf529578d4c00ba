// Turns an RGGB mosaic of 16-bit samples into RGBA, with the 5x5 gradient-corrected filters of Malvar, He and Cutler.

__device__ __forceinline__ unsigned short clip16(int sixteenths) {
    return (unsigned short)min(max((sixteenths + 8) >> 4, 0), 65535);
}

#define RAW(dx, dy) ((int)tex2D<unsigned short>(raw, col + (dx), row + (dy)))

__global__ void demosaic(ushort4* __restrict__ rgba, size_t pitch, cudaTextureObject_t raw, int cols, int rows) {
    const int col = threadIdx.x + blockDim.x * blockIdx.x;
    const int row = threadIdx.y + blockDim.y * blockIdx.y;
    if (col < cols && row < rows) {
        const int centre = RAW(0, 0);
        const int nearX = RAW(-1, 0) + RAW(1, 0), nearY = RAW(0, -1) + RAW(0, 1);
        const int farX = RAW(-2, 0) + RAW(2, 0), farY = RAW(0, -2) + RAW(0, 2);
        const int corners = RAW(-1, -1) + RAW(1, -1) + RAW(-1, 1) + RAW(1, 1);

        const unsigned short green = clip16(8 * centre + 4 * (nearX + nearY) - 2 * (farX + farY));
        const unsigned short opposite = clip16(12 * centre + 4 * corners - 3 * (farX + farY));
        const unsigned short alongX = clip16(10 * centre + 8 * nearX - 2 * (farX + corners) + farY);
        const unsigned short alongY = clip16(10 * centre + 8 * nearY - 2 * (farY + corners) + farX);

        ushort4 pixel;
        switch ((row & 1) * 2 + (col & 1)) {
        case 0: pixel = make_ushort4(centre, green, opposite, 65535); break;
        case 1: pixel = make_ushort4(alongX, centre, alongY, 65535); break;
        case 2: pixel = make_ushort4(alongY, centre, alongX, 65535); break;
        default: pixel = make_ushort4(opposite, green, centre, 65535); break;
        }
        ushort4* line = (ushort4*)((char*)rgba + row * pitch);
        line[col] = pixel;
    }
}
