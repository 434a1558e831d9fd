// Runs turns.c from a library, without Lull's flags.
int sort_in_turns(void);

int main(void) { return sort_in_turns(); }
