# A nested function goes to a label of its parent, after a no-op that BOLT drops. BOLT keeps the label's old
# offset, also where it leaves the nested function alone.
cat >app.c <<'END'
#include <stdio.h>
__attribute__((noinline)) int outer(int n) {
  __label__ done;
  __attribute__((noinline)) void inner(int left) { if (!left) goto done; inner(left - 1); }
  inner(n);
  __asm__ volatile("nopl 0x100(%rax)");
done:
  return n;
}
int main(int c, char **v) { printf("%d\n", outer(c + 41)); }
END
for link in '-pie -Wl,--emit-relocs' -pie '-fno-pie -no-pie'; do
  read -ra options <<<"$link"
  gcc -O0 "${options[@]}" app.c -o app || exit 2
  for flag in -lite=0 '-skip-funcs=inner.*'; do
    drop_in "$flag"
    judge || exit 1
  done
done
