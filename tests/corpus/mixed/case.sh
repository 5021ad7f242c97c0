# No failure: C++ with its library linked in, which the mutation test plants faults in.
fails_on=(22)
flags=(-reorder-blocks=ext-tsp -reorder-functions=cdsort -split-functions -split-all-cold -split-eh
  -jump-tables=move -lite=0
  # BOLT drops the no-op before its landing pad, which then lies at offset 0, and that means none.
  '-skip-funcs=.*verbose_terminate_handler.*')
compile() { g++ -O2 -static-libstdc++ -static-libgcc -Wl,--emit-relocs,--gc-sections main.cc -o app; }
