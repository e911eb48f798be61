// The program of the recordings. It needs no library, so its files are small.
#define APART __attribute__((noinline, noclone))

static inline __attribute__((always_inline)) void spin(int turns) {
  for (volatile int turn = 0; turn < turns; turn++) {}
}

#ifdef __x86_64__
APART void inner(void) { spin(6000000); }

__asm__(".globl _start\n.type _start,@function\n_start:\n.cfi_startproc\n.cfi_undefined rip\n"
        "xor %ebp,%ebp\ncall run\nmov $60,%eax\nxor %edi,%edi\nsyscall\n"
        ".cfi_endproc\n.size _start,.-_start\n");
#else
// Writes what a sample would hold: x0 to x30, sp and pc, and then 512 bytes of the stack.
unsigned long registers[33];

APART void inner(void) {
  __asm__ volatile("ldr x1,=registers\nstp x29,x30,[x1,232]\nmov x2,sp\nadr x3,.\nstp x2,x3,[x1,248]\n"
                   "mov x8,64\nmov x0,1\nmov x2,264\nsvc 0\nmov x0,1\nmov x1,sp\nmov x2,512\nsvc 0\n"
                   "mov x8,93\nmov x0,0\nsvc 0" ::: "x0", "x1", "x2", "x3", "x8", "memory");
}

__asm__(".globl _start\n.type _start,%function\n_start:\n.cfi_startproc\n.cfi_undefined x30\n"
        "mov x29,0\nbl run\n.cfi_endproc\n.size _start,.-_start\n");
#endif

APART void outer(void) {
  inner();
  spin(3000000);
}

APART int deep(int levels) {
  volatile char room[200] = {0};
  if (levels) deep(levels - 1); else inner();
  return room[0];
}

APART void run(void) {
  outer();
  deep(3);
  spin(1000000);
}
