# Three-way splitting crashes on a call to a label of the same function. On OpenSSL's
# aesni_set_encrypt_key it does not crash, and puts a jump to the label after each such call.
fails_on=(19)
flags=(-reorder-blocks=ext-tsp -reorder-functions=cdsort -split-functions -split-strategy=cdsplit)
compile() { clang-19 -O2 -fno-pie -no-pie -Wl,--emit-relocs main.c expand.s -o app; }
