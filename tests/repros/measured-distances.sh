# An interpreter measures the distances between its labels as it runs, so they fit BOLT's layout too.
cat >app.c <<'END'
#include <stdio.h>
short offsets[3];
__attribute__((noinline)) int run(const short *next) {
  static void *const labels[] = {&&once, &&twice, &&stop};
  int sum = 0;
  if (!next) { for (int i = 0; i < 3; i++) offsets[i] = labels[i] - &&once; return 0; }
once: sum += 1; goto *(&&once + *next++);
twice: sum *= 2; goto *(&&once + *next++);
stop: return sum;
}
int main(void) { run(0); printf("%d\n", run((short[]){offsets[1], offsets[0], offsets[2]})); }
END
for level in -O0 -Os -O2; do
  gcc "$level" -fno-pie -no-pie -Wl,--emit-relocs app.c -o app || exit 2
  "$bolt" app -o out >log 2>&1 && judge || exit 2
  not_refuted || exit 1
done
