/* A real C program that computes much and grows its buffers with realloc: it draws pictures,
 * writes them as PNG, reads them back and makes JPEG thumbnails.
 *
 *   cc -O2 images.c -lm
 *   images [PICTURES]
 *
 * The codecs come with Debian's libstb-dev. */
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_PERLIN_IMPLEMENTATION
#define STBI_ONLY_PNG
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_image_write.h>
#include <stb/stb_perlin.h>
#include <stdio.h>

enum { SIDE = 256, THUMBNAIL_SIDE = 96, CHANNELS = 3, JPEG_QUALITY = 85 };

static void draw_clouds(unsigned char *pixels, int seed) {
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            float noise = stb_perlin_noise3_seed((float)x / 9, (float)y / 9, 0.5F, 0, 0, 0, seed);
            for (int channel = 1; channel <= CHANNELS; channel++)
                *pixels++ = (unsigned char)(128 + noise * 40 * (float)channel);
        }
}

static void count_bytes(void *total, void *data, int size_bytes) {
    (void)data;
    *(long *)total += size_bytes;
}

static void write_thumbnail(const unsigned char *png, int png_bytes, long *total_bytes) {
    static unsigned char small[THUMBNAIL_SIDE * THUMBNAIL_SIDE * CHANNELS];
    int width, height;
    unsigned char *pixels = stbi_load_from_memory(png, png_bytes, &width, &height, NULL, CHANNELS);
    if (!pixels) abort();
    stbir_resize_uint8(pixels, width, height, 0, small, THUMBNAIL_SIDE, THUMBNAIL_SIDE, 0,
                       CHANNELS);
    stbi_write_jpg_to_func(count_bytes, total_bytes, THUMBNAIL_SIDE, THUMBNAIL_SIDE, CHANNELS,
                           small, JPEG_QUALITY);
    stbi_image_free(pixels);
}

int main(int argc, char **argv) {
    static unsigned char pixels[SIDE * SIDE * CHANNELS];
    long total_bytes = 0;
    for (int picture = argc > 1 ? atoi(argv[1]) : 30; picture > 0; picture--) {
        draw_clouds(pixels, picture);
        int png_bytes;
        unsigned char *png = stbi_write_png_to_mem(pixels, 0, SIDE, SIDE, CHANNELS, &png_bytes);
        if (!png) abort();
        write_thumbnail(png, png_bytes, &total_bytes);
        free(png);
    }
    printf("%ld\n", total_bytes);
}
