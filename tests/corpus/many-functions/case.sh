# 2,000 hot functions with frame pointers. Two have frames that -frame-opt deletes, as in red-zone.
fails_on=(19 22 16 15)
flags=("${cpython_flags[@]}")
generate() {
  local i
  echo '#include "work.h"'
  for ((i = 0; i < 2000; i++)); do
    if ((i == 613 || i == 1488)); then echo "BIG_FRAME(f$i, $i)"; else echo "SMALL(f$i, $i)"; fi
  done
  echo 'long (*const functions[])(long) = {'
  for ((i = 0; i < 2000; i++)); do echo "f$i,"; done
  echo '0};'
}
compile() {
  generate >work.c
  clang-19 -O2 -g -fno-omit-frame-pointer -fno-pie -no-pie -Wl,--emit-relocs main.c work.c -o app
}
