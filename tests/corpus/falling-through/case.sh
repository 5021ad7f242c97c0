# A checked entry ends in a branch and falls into the next function. BOLT makes the branch
# unconditional. A static glibc has this in __memcpy_chk_erms and its like.
fails_on=(22 19 16 15)
flags=(-reorder-blocks=ext-tsp -lite=0)
compile() { clang-19 -O2 -fno-pie -no-pie -Wl,--emit-relocs main.c checked.s -o app; }
profile() { printf '0 [unknown] 0 1 %s 0 0 1\n' main twice_checked >app.fdata; }
