# The code does not tell what frame millicode makes, so the rules at later calls must stay the input's.
cat >app.cc <<'END'
#include <cstdio>
__attribute__((noipa)) void thrower(volatile int *n) { if (*n) throw *n; }
__attribute__((noipa)) int middle(int n) { volatile int local[9] = {n}; thrower(local); return puts("no") + n; }
int main(int argc, char **) { try { middle(argc); } catch (int) { puts("caught"); } }
END
riscv64-linux-gnu-g++ -O2 -msave-restore -Wl,--emit-relocs app.cc -o app || exit 2
drop_in
judge qemu-riscv64 -L /usr/riscv64-linux-gnu && ! grep skip log || exit 1

# One wrong rule in that output is found.
python3 - <<'END' || exit 2
import re, subprocess
table = subprocess.check_output(["readelf", "-SW", "-wf", "out"], text=True)
start = int(re.search(r"\] \.eh_frame +\w+ +\w+ (\w+)", table)[1], 16)
middle = subprocess.check_output("nm out | awk '/_Z6middlei$/ { print $1 }'", shell=True, text=True).strip()
place, body = re.search(rf"^(\w+) [^\n]* FDE [^\n]*pc={middle}\.\.(.*?)\n\n", table, re.M | re.S).groups()
size = max(map(int, re.findall(r"def_cfa_offset: (\d+)", body)))
image = bytearray(open("out", "rb").read())
image[image.index(bytes([0x0E, size]), start + int(place, 16) + 16) + 1] -= 16
open("out", "wb").write(image)
END
! judge qemu-riscv64 -L /usr/riscv64-linux-gnu >/dev/null || exit 2
! not_refuted
