// Removes a lens's radial distortion from a 16-bit grey image, with Catmull-Rom interpolation.

float cubic(float p0, float p1, float p2, float p3, float t) {
    return p1 + 0.5f * t * (p2 - p0 + t * (2.0f * p0 - 5.0f * p1 + 4.0f * p2 - p3 + t * (3.0f * (p1 - p2) + p3 - p0)));
}

kernel void undistort(read_only image2d_t image, sampler_t sampler, global float* result, int width, int height,
                      float k1, float k2) {
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x >= width || y >= height) return;

    float2 centre = 0.5f * (float2)(width, height);
    float2 offset = (float2)(x, y) - centre;
    float r2 = dot(offset, offset) / dot(centre, centre);
    float2 source = centre + offset * (1.0f + r2 * (k1 + r2 * k2));
    float2 corner = floor(source);
    float2 t = source - corner;
    int2 p = convert_int2(corner);

    float rows[4];
    for (int j = 0; j < 4; j++) {
        rows[j] = cubic(read_imagef(image, sampler, p + (int2)(-1, j - 1)).x,
                        read_imagef(image, sampler, p + (int2)(0, j - 1)).x,
                        read_imagef(image, sampler, p + (int2)(1, j - 1)).x,
                        read_imagef(image, sampler, p + (int2)(2, j - 1)).x, t.x);
    }
    result[mad24(y, width, x)] = cubic(rows[0], rows[1], rows[2], rows[3], t.y);
}
