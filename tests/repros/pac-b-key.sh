# BOLT drops the CIE's letter B, so the unwinder authenticates with the wrong key.
cat >app.cc <<'END'
#include <cstdio>
__attribute__((noipa)) void thrower(int n){ if(n) throw n; }
__attribute__((noipa)) int middle(int n){ thrower(n); return puts("no"); }
int main(int argc,char**){ try{ middle(argc);}catch(int){ puts("caught");} }
END
aarch64-linux-gnu-g++ -O2 -mbranch-protection=pac-ret+b-key -Wl,--emit-relocs app.cc -o app || exit 2
drop_in
for seed in 1 2 3; do judge qemu-aarch64 -seed $seed -cpu max -L /usr/aarch64-linux-gnu || exit 1; done
