// The program whose debug information `build` stores in several ways. It is never run.
struct counter { unsigned long sum, squares, turns, largest, smallest; };
volatile struct counter counter;

static inline __attribute__((always_inline)) void tiny(unsigned long i) { counter.sum += i * i; }

__attribute__((noinline)) static void leaf(unsigned long i) { tiny(i); }

void _start(void) { leaf(counter.turns); counter.turns++; }
