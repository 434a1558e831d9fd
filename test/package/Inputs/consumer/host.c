// Two tasks call into the library that the argument names. Only calls=all makes that an await.
#include <lull/lull.h>

#include <dlfcn.h>
#include <stdio.h>

static void (*report)(const char *name);

static void *task(void *name) {
  report(name);
  return NULL;
}

int main(int count, char **arguments) {
  void *library = dlopen(arguments[count - 1], RTLD_NOW);
  if (!library)
    return puts(dlerror()), 1;
  report = (void (*)(const char *))dlsym(library, "report");
  const lull_fn tasks[] = {task, task};
  void *const names[] = {"a", "b"};
  int status = lull_concurrent(2, tasks, names, NULL);
  puts("done");
  return status;
}
