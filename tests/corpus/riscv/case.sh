# A RISC-V non-PIE fails in relocation mode; without it, splitting fails every time, but in words that
# vary from run to run. The first error is llvm #140996's.
fails_on=(22 19)
flags=(-reorder-blocks=ext-tsp -reorder-functions=cdsort -split-functions -split-all-cold -icf=1 -dyno-stats)
compile() { riscv64-linux-gnu-gcc -O2 -fno-pie -no-pie -Wl,--emit-relocs main.c -o app; }
run() { qemu-riscv64 -L /usr/riscv64-linux-gnu "$1"; }
# The x86-64 packages cannot instrument RISC-V code, so the profile is written out.
profile() { printf '0 [unknown] 0 1 %s 0 0 %s\n' main 1 walk 2000 step 130000 >app.fdata; }
