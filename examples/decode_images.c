/* Decodes many PNG and JPEG files at once, on one thread, with an unmodified stb_image.
 *
 *   lull-cc -O2 -flull-strict decode_images.c -lm -o decode_images && ./decode_images FILE...
 *
 * stb_image pulls its input through a callback. Ours waits for the disk, so Lull turns every
 * decoder function above it into a state machine, and the other files are decoded in the meantime.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <lull/lull.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#define STBI_NO_STDIO
#include <stb/stb_image.h>

enum { MOST_OPEN_FILES = 200, BUFFER_SIZE = 8192 };

struct source {
  int fd, error;
  size_t next, end;
  char buffer[BUFFER_SIZE];
};

struct image {
  const char *path;
  lull_task *task;
  int width, height, channels;
  uint64_t digest;
  char problem[100];
};

static lull_semaphore open_files;
static int decoding, most_decoding;

/* Runs on a pool thread, since a regular file cannot be polled. */
static void *read_block(void *argument) {
  struct source *source = argument;
  ssize_t count = read(source->fd, source->buffer, BUFFER_SIZE);
  source->error = count < 0 ? errno : 0;
  source->end = count < 0 ? 0 : count;
  return NULL;
}

static int at_end(void *argument) {
  struct source *source = argument;
  if (source->next == source->end && !source->error) {
    source->next = source->end = 0;
    int status = lull_spawn_blocking(read_block, source, NULL);
    if (status < 0)
      source->error = -status;
    lull_yield(); /* Files take turns even if the read was over before we could wait for it. */
  }
  return source->next == source->end;
}

/* Fills `data`, or passes over the bytes if it is null. */
static int read_bytes(void *argument, char *data, int size) {
  struct source *source = argument;
  int done = 0;
  while (done < size && !at_end(source)) {
    int held = (int)(source->end - source->next), count = held < size - done ? held : size - done;
    if (data)
      memcpy(data + done, source->buffer + source->next, count);
    source->next += count;
    done += count;
  }
  return done;
}

static void skip_bytes(void *source, int size) { read_bytes(source, NULL, size); }

static void decode(struct image *image, struct source *source) {
  static const stbi_io_callbacks callbacks = {read_bytes, skip_bytes, at_end};
  stbi_uc *pixels = stbi_load_from_callbacks(&callbacks, source, &image->width, &image->height,
                                             &image->channels, 0);
  if (source->error)
    snprintf(image->problem, sizeof image->problem, "cannot read: %s", strerror(source->error));
  else if (!pixels)
    snprintf(image->problem, sizeof image->problem, "not a valid PNG or JPEG file");
  else
    for (size_t i = 0; i < (size_t)image->width * image->height * image->channels; ++i)
      image->digest = image->digest * 1000003 + pixels[i];
  stbi_image_free(pixels);
}

static void *load(void *argument) {
  struct image *image = argument;
  if (lull_semaphore_acquire(&open_files) < 0)
    return NULL;
  struct source source = {.fd = open(image->path, O_RDONLY)};
  if (source.fd < 0) {
    snprintf(image->problem, sizeof image->problem, "cannot open: %s", strerror(errno));
  } else {
    if (++decoding > most_decoding)
      most_decoding = decoding;
    decode(image, &source);
    --decoding;
    close(source.fd);
  }
  lull_semaphore_release(&open_files, 1);
  return NULL;
}

int main(int argc, char **argv) {
  int count = argc - 1, decoded = 0;
  if (count < 1) {
    fprintf(stderr, "usage: decode_images FILE...\n");
    return 2;
  }
  struct image *images = calloc(count, sizeof *images);
  if (!images) {
    perror("decode_images");
    return 1;
  }

  lull_semaphore_release(&open_files, MOST_OPEN_FILES);
  for (int i = 0; i < count; ++i) {
    images[i].path = argv[i + 1];
    images[i].task = lull_spawn(load, &images[i]);
  }
  for (struct image *image = images; image < images + count; ++image) {
    lull_join(image->task, NULL);
    lull_task_drop(image->task);
    if (*image->problem) {
      fprintf(stderr, "%s: %s\n", image->path, image->problem);
      continue;
    }
    printf("%s: %dx%d, %d channels, digest %016" PRIx64 "\n", image->path, image->width,
           image->height, image->channels, image->digest);
    ++decoded;
  }
  fprintf(stderr, "decoded %d of %d files, up to %d at once\n", decoded, count, most_decoding);
  free(images);
  return decoded == count ? 0 : 1;
}
