// Writes PNG and JPEG files of many shapes into the current folder. For each, it prints what
// decode_images should, from stb_image's ordinary blocking loader.
#include <inttypes.h>
#include <stdio.h>

#define STB_IMAGE_IMPLEMENTATION
#include <stb/stb_image.h>
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

enum { FILES = 40, LONGEST_SIDE = 260 };

int main(void) {
  static unsigned char picture[LONGEST_SIDE * LONGEST_SIDE * 4];
  uint32_t noise = 1;
  for (int file = 0; file < FILES; ++file) {
    int width = 1 + file * 67 % LONGEST_SIDE, height = 1 + file * 101 % LONGEST_SIDE;
    int channels = 1 + file / 2 % 4;
    for (int i = 0; i < width * height * channels; ++i) {
      noise = noise * 1664525 + 1013904223;
      picture[i] = i / channels % width + i / channels / width * file + (noise >> 27);
    }

    char name[32];
    snprintf(name, sizeof name, "%02d café.%s", file, file % 2 ? "jpg" : "png");
    int written = file % 2 ? stbi_write_jpg(name, width, height, channels, picture, 60 + file)
                           : stbi_write_png(name, width, height, channels, picture, 0);
    stbi_uc *pixels = written ? stbi_load(name, &width, &height, &channels, 0) : NULL;
    if (!pixels)
      return 1;
    uint64_t digest = 0;
    for (int i = 0; i < width * height * channels; ++i)
      digest = digest * 1000003 + pixels[i];
    stbi_image_free(pixels);
    printf("%s: %dx%d, %d channels, digest %016" PRIx64 "\n", name, width, height, channels,
           digest);
  }
}
