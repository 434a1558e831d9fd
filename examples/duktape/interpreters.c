/* Runs one script in many Duktape interpreters on one thread. The script may call sleep(ms),
 * yield() and print(text), and finds its interpreter's number in `id`. Duktape is unmodified.
 *
 * As C, Duktape calls setjmp, so each waiting interpreter keeps a native stack:
 *
 *   lull-cc -O2 interpreters.c -lduktape -o interpreters
 *
 * As C++ it can throw instead, and then every frame is lowered and no stack is kept:
 *
 *   lull-c++ -O2 -flull-strict -flull-calls=all -I/usr/share/duktape -include use_exceptions.h \
 *     -c -x c++ /usr/share/duktape/duktape.c
 *   lull-cc -O2 -flull-strict -flull-calls=all -fexceptions interpreters.c duktape.o \
 *     -lstdc++ -lm -o interpreters
 *
 *   ./interpreters 1000 script.js */
#include <duktape.h>
#include <lull/lull.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_INTERPRETERS = 100000 };

static const char *script_path;
static char *script;
static size_t script_size;
static int running, most_running, failed;
static double total;

static duk_ret_t native_sleep(duk_context *context) {
  duk_require_number(context, 0);
  lull_sleep((int64_t)duk_get_int(context, 0) * 1000 * 1000);
  return 0;
}

static duk_ret_t native_yield(duk_context *context) {
  lull_yield();
  return 0;
}

static duk_ret_t native_print(duk_context *context) {
  puts(duk_to_string(context, 0));
  return 0;
}

static void define_globals(duk_context *context, int id) {
  static const duk_function_list_entry natives[] = {
      {"sleep", native_sleep, 1}, {"yield", native_yield, 0}, {"print", native_print, 1}, {0}};
  duk_push_global_object(context);
  duk_put_function_list(context, -1, natives);
  duk_push_int(context, id);
  duk_put_prop_string(context, -2, "id");
  duk_pop(context);
}

static void *interpret(void *id) {
  duk_context *context = duk_create_heap_default();
  if (!context) {
    fprintf(stderr, "no memory for another interpreter\n");
    exit(1);
  }
  define_globals(context, (int)(intptr_t)id);
  if (++running > most_running)
    most_running = running;
  duk_push_string(context, script_path);
  if (duk_pcompile_lstring_filename(context, DUK_COMPILE_EVAL, script, script_size) == 0 &&
      duk_pcall(context, 0) == 0)
    total += duk_get_number_default(context, -1, 0);
  else if (failed++ == 0)
    fprintf(stderr, "%s\n", duk_safe_to_stacktrace(context, -1));
  --running;
  duk_destroy_heap(context);
  return NULL;
}

static bool read_script(void) {
  FILE *file = fopen(script_path, "rb");
  if (!file)
    return false;
  FILE *copy = open_memstream(&script, &script_size);
  for (int c; copy && (c = getc(file)) != EOF;)
    putc(c, copy);
  bool is_whole = copy && !ferror(file) && fclose(copy) == 0;
  fclose(file);
  return is_whole;
}

int main(int argc, char **argv) {
  char *rest = NULL;
  long count = argc == 3 ? strtol(argv[1], &rest, 10) : 0;
  if (count < 1 || count > MOST_INTERPRETERS || *rest) {
    fprintf(stderr, "usage: interpreters COUNT SCRIPT, with COUNT from 1 to %d\n",
            MOST_INTERPRETERS);
    return 2;
  }
  script_path = argv[2];
  if (!read_script()) {
    perror(script_path);
    return 1;
  }

  static lull_task *tasks[MOST_INTERPRETERS];
  for (intptr_t id = 0; id < count; ++id)
    tasks[id] = lull_spawn(interpret, (void *)id);
  for (int id = 0; id < count; ++id) {
    lull_join(tasks[id], NULL);
    lull_task_drop(tasks[id]);
  }
  printf("%ld interpreters, up to %d at once, %d failed; their results add up to %.0f\n", count,
         most_running, failed, total);
  free(script);
  return failed ? 1 : 0;
}
