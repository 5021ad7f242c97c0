# Without relocations BOLT emits a function's very same bytes, and drops its empty exception table or its B key.
cat >app.cc <<'END'
#include <cstdio>
#include <exception>
#include <unistd.h>
void (*volatile thrower)(int) = [](int n) { throw n; };
void commit(int n) noexcept { thrower(n); }
int relay(int n) { thrower(n); return n; }
void (*volatile job)(int) = commit;
int (*volatile other)(int) = relay;
int main(int argc, char **) {
  std::set_terminate([] { puts("terminate"); fflush(stdout); _exit(0); });
  try { other(argc); } catch (int) { puts("caught"); }
  try { job(argc); } catch (int) { puts("escaped"); }
}
END
g++ -O1 app.cc -o app || exit 2
"$bolt" app -o out >log 2>&1 && ! judge >/dev/null || exit 2
drop_in
judge || exit 1

aarch64-linux-gnu-g++ -O1 -mbranch-protection=pac-ret+b-key app.cc -o app || exit 2
drop_in
for seed in 1 2 3; do judge qemu-aarch64 -seed $seed -cpu max -L /usr/aarch64-linux-gnu || exit 1; done
