/* stb_image_write and stb_image encode and decode four formats, through callbacks that await. */
#include "../wide/input.h"

#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

enum { WIDTH = 320, HEIGHT = 240, CHANNELS = 3, FORMATS = 4 };

static unsigned char picture[HEIGHT][WIDTH][CHANNELS];

static struct file {
  unsigned char bytes[2 * sizeof picture];
  size_t size, position;
} files[FORMATS];

static void write_bytes(void *context, void *bytes, int count) {
  struct file *file = context;
  wait_for_input();
  if (count > sizeof file->bytes - file->size)
    abort();
  memcpy(file->bytes + file->size, bytes, count);
  file->size += count;
}

static int read_bytes(void *context, char *bytes, int room) {
  struct file *file = context;
  wait_for_input();
  size_t left = file->size - file->position, count = left < (size_t)room ? left : room;
  memcpy(bytes, file->bytes + file->position, count);
  file->position += count;
  return (int)count;
}

static void skip_bytes(void *file, int count) { ((struct file *)file)->position += count; }

static int is_at_end(void *context) {
  const struct file *file = context;
  return file->position >= file->size;
}

/* Gradients with a little noise, like a photograph. */
static void paint(void) {
  u64 seed = 1;
  for (int y = 0; y < HEIGHT; ++y)
    for (int x = 0; x < WIDTH; ++x)
      for (int c = 0; c < CHANNELS; ++c)
        picture[y][x][c] = (x * (c + 1) + y * (3 - c)) / 4 + next_random(&seed) % 6;
}

static u64 encode(void) {
  u64 sizes = 0;
  for (int i = 0; i < FORMATS; ++i)
    files[i].size = 0;
  if (!stbi_write_png_to_func(write_bytes, &files[0], WIDTH, HEIGHT, CHANNELS, picture, 0) ||
      !stbi_write_jpg_to_func(write_bytes, &files[1], WIDTH, HEIGHT, CHANNELS, picture, 90) ||
      !stbi_write_bmp_to_func(write_bytes, &files[2], WIDTH, HEIGHT, CHANNELS, picture) ||
      !stbi_write_tga_to_func(write_bytes, &files[3], WIDTH, HEIGHT, CHANNELS, picture))
    die("encoding");
  for (int i = 0; i < FORMATS; ++i)
    sizes = sizes * 31 + files[i].size + files[i].bytes[files[i].size / 2];
  return sizes;
}

static u64 decode(struct file *file) {
  static const stbi_io_callbacks callbacks = {read_bytes, skip_bytes, is_at_end};
  int width, height;
  file->position = 0;
  stbi_uc *pixels = stbi_load_from_callbacks(&callbacks, file, &width, &height, NULL, CHANNELS);
  if (!pixels)
    die(stbi_failure_reason());
  u64 sum = 0;
  for (int i = 0; i < width * height * CHANNELS; i += 97)
    sum = sum * 31 + pixels[i];
  stbi_image_free(pixels);
  return sum;
}

static u64 run_encode(u64 n) {
  u64 sum = 0;
  paint();
  restart_clock();
  while (n--)
    sum += encode();
  return sum;
}

static u64 run_decode(u64 n) {
  u64 sum = 0;
  paint();
  encode();
  restart_clock();
  while (n--)
    for (int i = 0; i < FORMATS; ++i)
      sum += decode(&files[i]);
  return sum;
}

const struct workload workloads[] = {
    {"stb_image_write", run_encode}, {"stb_image", run_decode}, {NULL, NULL}};
