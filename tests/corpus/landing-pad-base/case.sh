# In a program that is not position-independent, BOLT counts landing pads from address 0. libc++abi
# before 18 reads that as "from the function's start", and jumps astray (llvm #72363).
fails_on=(19 16 15)
flags=(-reorder-blocks=ext-tsp)
compile() {
  local old=$here/../../build/beside/usr/lib/llvm-14/lib # Where the system has a newer one.
  clang-19 -O2 -fno-pie -no-pie -Wl,--emit-relocs main.cc -L"$old" -Wl,-rpath,"$old" -l:libc++abi.so.1 -o app
}
# An instrumented program fails in the same way, so the profile is written out.
profile() { printf '0 [unknown] 0 1 %s 0 0 1\n' main refuse >app.fdata; }
