# x264 for AArch64 under its own test, which compares each routine of hand-written assembly with its C.
flags=("${clang_flags[@]}")
compile() {
  [ -d source ] || "$here/../../scripts/debian-source" x264 bookworm source
  (cd source && ./configure --host=aarch64-linux-gnu --cross-prefix=aarch64-linux-gnu- --bit-depth=8 --enable-pic \
    --disable-opencl --extra-ldflags=-Wl,--emit-relocs && make -j"$(nproc)" checkasm8) >build.log 2>&1
  cp source/checkasm8 app
}
run() { qemu-aarch64 -L /usr/aarch64-linux-gnu "$1" 1 2>&1 | tail -n 1; }
profile() {
  "$here/../../scripts/debian-packages" bookworm-security arm64 runtime libbolt-22-dev
  /usr/lib/llvm-22/bin/llvm-bolt app -instrument -instrumentation-file="$PWD/app.fdata" -o app.inst \
    -runtime-instrumentation-lib="$PWD/runtime/usr/lib/llvm-22/lib/libbolt_rt_instr.a" >/dev/null 2>&1
  # The counters break some of the assembly, so its tests fail; but all of it runs.
  run ./app.inst >/dev/null || true
}
