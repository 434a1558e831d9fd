// The second file of marked-function-in-another-file-waits.c.
#include <lull/lull.h>

LULL_ASYNC int fill_line(char *line, int size, int id);
LULL_ASYNC char next_letter(int id);

int fill_line(char *line, int size, int id) {
  int length = 0;
  while (length < size - 1)
    line[length++] = next_letter(id);
  line[length] = 0;
  return length;
}
