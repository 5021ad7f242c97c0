# CPython 3.13's failure in miniature. Each of 60 callers crashes BOLT alone, as in
# inline-across-units. Behind them, -icf=1 folds two functions, as in folded-addresses.
# 300 innocent functions hold most of the gain.
fails_on=(19 22 16 15)
flags=("${cpython_flags[@]}")
# Prints a line for every sixth function, a culprit, from $1, and for each of the others from $2.
each() {
  local i line
  for ((i = 0; i < 360; i++)); do
    if ((i % 6 == 5)); then line=$1; else line=$2; fi
    echo "${line//@/$i}"
  done
}
compile() {
  { echo '#include "work.h"'; each 'LEAF(leaf@, @)' ''; } >leaves.c
  {
    echo '#include "work.h"'
    each 'CALLER(caller@, leaf@)' 'INNOCENT(innocent@, @)'
    echo 'long (*const functions[])(long) = {'
    each 'caller@,' 'innocent@,'
    echo '0};'
  } >work.c
  clang-19 -O2 -gdwarf-5 -fno-pie -no-pie -Wl,--emit-relocs main.c work.c leaves.c -o app
}
