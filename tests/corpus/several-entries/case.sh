# One function has two entries in .eh_frame, and BOLT keeps only the first. OpenSSL's
# poly1305_blocks_avx has this.
fails_on=(22 19 16 15)
flags=(-reorder-blocks=ext-tsp -lite=0)
compile() { clang-19 -O2 -fno-pie -no-pie -Wl,--emit-relocs main.c blocks.s -o app; }
profile() { printf '0 [unknown] 0 1 %s 0 0 1\n' main blocks >app.fdata; }
