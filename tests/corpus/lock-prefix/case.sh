# A jump over a lock prefix, as glibc's atomics have for single-threaded programs. BOLT takes the
# prefix for a block of its own, and may put another instruction behind it.
fails_on=(22 19 16 15)
flags=(-reorder-blocks=reverse -dyno-stats)
compile() { clang-19 -O2 -fno-pie -no-pie -Wl,--emit-relocs main.c -o app; }
# A counter behind the prefix breaks the instrumented program too, so the profile is written out.
profile() { printf '0 [unknown] 0 1 %s 0 0 %s\n' main 1 bump 9 >app.fdata; }
