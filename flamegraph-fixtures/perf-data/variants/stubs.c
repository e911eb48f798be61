// A library with a stub of each kind. It is never run.
void plain(void), taken(void), also_taken(void);

static void chosen(void) {}
static void (*choose(void))(void) { return chosen; }
__attribute__((ifunc("choose"))) void dispatched(void);
__attribute__((ifunc("choose"))) static void own_alias(void);

void *call(int which) { plain(); taken(); also_taken(); own_alias(); return which ? taken : also_taken; }
