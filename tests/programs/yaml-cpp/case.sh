# C++ with exceptions and virtual calls, and libstdc++ linked in. Needs libyaml-cpp-dev.
# The flags are those of clang's own build.
flags=(-reorder-blocks=ext-tsp -reorder-functions=cdsort -split-functions -split-all-cold
  -split-eh -dyno-stats -use-gnu-stack -update-debug-sections)
compile() { g++ -O2 -gdwarf-4 -pie -fPIE -static-libstdc++ -Wl,--emit-relocs main.cc -l:libyaml-cpp.a -o app; }
