# BOLT copies a table of types and leaves its dynamic relocations behind (llvm #220298).
cat >app.cc <<'END'
#include <cstdio>
#include <stdexcept>
#include <vector>
std::vector<int> values(999);
extern "C" __attribute__((noinline)) int fetch(int n) { return values.at(n); }
extern "C" __attribute__((noinline)) int hot(int n) {
  try { return fetch(n); } catch (std::range_error &) { return 1000; } catch (std::out_of_range &) { return 1; }
}
int main() { int sum = 0; for (int i = 0; i < 1000; i++) sum += hot(i); printf("%d\n", sum); }
END
clang++-19 -O2 -fno-pie -no-pie -mcmodel=medium -fuse-ld=lld-19 -Wl,--emit-relocs,-z,notext app.cc -o app && [ "$(./app)" = 1 ] || exit 2
printf '#!/bin/sh\ncase " $* " in *" -o"[\\ =]*) echo >>"%s/runs" ;; esac\nexec "%s" "$@"\n' "$PWD" "$bolt" >counted && chmod +x counted
bolt=$PWD/counted drop_in --guard-jobs=1
judge || exit 1
[ "$(nm app | grep ' hot$')" != "$(nm out | grep ' hot$')" ] || { echo "WRONG: hot was not moved, after $(wc -l <runs) runs of BOLT"; exit 1; }
[ "$(wc -l <runs)" -le 8 ] || { echo "WRONG: it took $(wc -l <runs) runs of BOLT"; exit 1; }
