# libcrypto: hand-written assembly, vector instructions and data among the code. Needs libssl-dev.
# The flags are those of clang's own build.
flags=(-reorder-blocks=ext-tsp -reorder-functions=cdsort -split-functions -split-all-cold
  -split-eh -dyno-stats -use-gnu-stack -update-debug-sections)
compile() { gcc -O2 -no-pie -Wl,--emit-relocs main.c -l:libcrypto.a -o app; }
