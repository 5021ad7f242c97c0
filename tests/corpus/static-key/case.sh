# A table names a no-op that the program patches at run time. BOLT drops no-ops.
fails_on=(22 19 16 15)
flags=(-reorder-blocks=ext-tsp -dyno-stats)
compile() { gcc -O2 -fno-pie -no-pie -Wl,--emit-relocs main.c -o app; }
profile() { printf '0 [unknown] 0 1 %s 0 0 1\n' main traced >app.fdata; }
