# LLVM's optimizer and x86 back end, linked statically: the size of a real compiler. Needs llvm-19-dev.
flags=("${clang_flags[@]}")
compile() {
  # shellcheck disable=SC2046 # The lists are words.
  clang-19 -O2 -c $(llvm-config-19 --cflags) main.c &&
    g++ -fuse-ld=gold -pie -Wl,--emit-relocs main.o -o app $(llvm-config-19 --ldflags) \
      $(llvm-config-19 --link-static --libs passes irreader x86codegen | sed 's/-lPolly[A-Z]*//g') -lz -lzstd -ltinfo
  # shellcheck disable=SC2046
  clang-19 -O1 -S -emit-llvm $(llvm-config-19 --cflags) main.c -o main.ll
}
run() { "$1" main.ll; }
