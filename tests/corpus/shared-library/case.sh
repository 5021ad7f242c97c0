# The inlining crash in a shared library, as in CPython's --enable-shared build.
fails_on=(19 16 15)
flags=("${cpython_flags[@]}")
compile() {
  clang-19 -O2 -gdwarf-5 -fPIC -shared -Wl,--emit-relocs,-soname,libdigest.so digest.c mix.c -o app
  clang-19 -O2 host.c -o host -ldl
}
run() { ./host "$1"; }
