# A program asks whether a function lies in a section of its own, and BOLT moves it out.
fails_on=(22 19 16 15)
flags=(-reorder-blocks=ext-tsp -reorder-functions=cdsort -dyno-stats)
compile() { gcc -O2 -fno-pie -no-pie -Wl,--emit-relocs main.c -o app; }
profile() { printf '0 [unknown] 0 1 %s 0 0 1\n' main trusted >app.fdata; }
