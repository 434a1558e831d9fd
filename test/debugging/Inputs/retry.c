#include <lull/lull.h>

int fetch(lull_fn request) {
  void *reply = NULL;
  int status = lull_timeout(1000000, request, NULL, &reply);
  return status == 0 && reply != NULL;
}

int retry(lull_fn request) {
  int tries = 1;
  for (;; tries++) {
    if (fetch(request))
      return tries;
    lull_sleep(tries * 1000);
  }
}
