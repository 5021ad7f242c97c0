# GCC starts a .cold part with a no-op when a landing pad comes first, since the offset 0 means
# "none". BOLT drops the no-op and writes that 0, so the clean-up there never runs.
fails_on=(22 19 16 15)
flags=(-reorder-blocks=ext-tsp -lite=0)
compile() { g++ -O2 -fPIE -pie -Wl,--emit-relocs main.cc -o app; }
profile() { printf '0 [unknown] 0 1 %s 0 0 1\n' main >app.fdata; }
