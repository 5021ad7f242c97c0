# A runtime finds each frame's description by its return address, as OCaml's collector does.
cat >app.c <<'END'
#include <stdio.h>
extern struct { void *address; long size; } frames[2];
__attribute__((noipa)) long describe(void) {
  for (int i = 0; i < 2; i++) if (frames[i].address == __builtin_return_address(0)) return frames[i].size;
  return -1;
}
long work(long);
__asm__(".text; .globl work; .type work, @function; work: push %rbx; test %rdi, %rdi; jz 1f\n"
        "call describe; .Lfirst: pop %rbx; ret; 1: call describe; .Lsecond: inc %rax; pop %rbx; ret; .size work, . - work\n"
        ".data; .globl frames; .balign 8; frames: .quad .Lfirst, 16, .Lsecond, 32; .text");
int main(int argc, char **argv) { printf("%ld %ld\n", work(argc), work(argc - 1)); }
END
gcc -O2 -Wl,--emit-relocs app.c -o app || exit 2
"$bolt" app -o out >/dev/null 2>&1 || exit 2
# BOLT 18 and older break it even with no flag.
if judge >/dev/null; then "$guard" verify app out; else ! "$guard" verify app out; fi || exit 1
"$bolt" app -o out -reorder-blocks=reverse >/dev/null 2>&1 && ! judge >/dev/null || exit 2
drop_in -reorder-blocks=reverse
judge && grep -q 'skip function work$' log
