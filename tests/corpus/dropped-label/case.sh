# Without relocations, BOLT takes the address that __builtin_setjmp saves for a number, and drops the
# code there as unreachable.
fails_on=(22 19 16 15)
flags=(-relocs=0 -reorder-blocks=ext-tsp -dyno-stats)
compile() { gcc -O2 -fno-pie -no-pie -Wl,--emit-relocs main.c -o app; }
profile() { printf '0 [unknown] 0 1 %s 0 0 1\n' main attempt >app.fdata; }
