# Three-way splitting puts a jump to the label after a call to a label of the same function, so the
# callee runs twice and the rest never. OpenSSL's aesni_set_encrypt_key has such calls.
fails_on=(19)
flags=(-reorder-blocks=ext-tsp -reorder-functions=cdsort -split-functions -split-strategy=cdsplit)
compile() { clang-19 -O2 -fno-pie -no-pie -Wl,--emit-relocs main.c expand.s -o app; }
