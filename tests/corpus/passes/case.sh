# No failure: something to do for each of the rarer passes that the proof has a rule for.
fails_on=(22 19)
flags=(-reorder-blocks=ext-tsp)
compile() { g++ -O2 -fno-devirtualize -fno-reorder-blocks-and-partition -fpie -no-pie -Wl,--emit-relocs main.cc -o app; }
# A profile of loads, as perf makes one: which vtable `through_class` reads.
damage() { echo '4 through_class 4 4 _ZTV6Square 10 980' >>app.fdata; }
