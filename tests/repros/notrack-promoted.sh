# Under IBT, a hot jump table keeps its notrack and its optimization in one run, also when its cases are promoted.
cat >app.c <<'END'
#include <stdio.h>
volatile int v;
__attribute__((noipa)) void step(int n) {
  switch (n) { case 0: v--; break; case 1: v += 3; break; case 2: v++; break; case 3: v *= 3; break; case 4: v -= 7; break; case 5: v ^= 9; }
}
int main(void) { for (int i = 0; i < 9999; i++) step(i % 16 < 6 ? i % 16 : 2); printf("%d\n", v); }
END
for pie in '-fPIE -pie' '-fno-pie -no-pie'; do
  read -ra words <<<"$pie"
  gcc -O2 "${words[@]}" -fcf-protection -Wl,--emit-relocs,-z,ibt app.c -o app 2>/dev/null || exit 2
  "$bolt" app -instrument -instrumentation-file="$PWD/app.fdata" -o counting >/dev/null && ./counting >/dev/null || exit 2
  drop_in -data=app.fdata -reorder-blocks=ext-tsp -indirect-call-promotion=all -jump-tables=aggressive
  judge && ! grep 'failed\|skip' log && [ "$(nm app | grep ' step$')" != "$(nm out | grep ' step$')" ] || exit 1
  objdump -d --disassemble=step out | grep -q 'notrack jmp' && ! objdump -d out | grep 'repz jmp' || exit 1
done
