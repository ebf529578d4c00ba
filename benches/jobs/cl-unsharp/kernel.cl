// Sharpens an RGBA image by adding back what a 3x3 binomial blur removes.

__constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
__constant float mask[9] = {1.0f, 2.0f, 1.0f, 2.0f, 4.0f, 2.0f, 1.0f, 2.0f, 1.0f};

__kernel void unsharp(__read_only image2d_t input, __write_only image2d_t output, const float amount) {
    const int2 pos = (int2)(get_global_id(0), get_global_id(1));
    if (pos.x >= get_image_width(output) || pos.y >= get_image_height(output)) return;

    float4 blurred = (float4)(0.0f);
    for (int b = -1; b < 2; b++) {
        for (int a = -1; a < 2; a++) {
            blurred += mask[(b + 1) * 3 + a + 1] * read_imagef(input, nearest, pos + (int2)(a, b));
        }
    }
    float4 pixel = read_imagef(input, nearest, pos);
    pixel.xyz += amount * (pixel.xyz - blurred.xyz / 16.0f);
    write_imagef(output, pos, clamp(pixel, 0.0f, 1.0f));
}
