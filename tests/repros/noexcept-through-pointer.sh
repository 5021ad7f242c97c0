# A noexcept region beside other landing pads calls through a pointer, on each machine. No function is skipped.
cat >app.cc <<'END'
#include <cstdio>
#include <exception>
#include <unistd.h>
void (*volatile thrower)(int) = [](int n) { if (n) throw n; };
struct Noisy { ~Noisy() { puts("left"); } };
static inline void commit(int n) noexcept { thrower(n); }
__attribute__((noipa)) void work(int n) { Noisy noisy; try { thrower(1); } catch (int) { puts("caught"); } commit(n); thrower(0); }
int main(int argc, char **) {
  std::set_terminate([] { puts("terminate"); fflush(stdout); _exit(0); });
  try { work(argc); } catch (int) { puts("escaped"); }
}
END
for build in 'x86_64 -pie' 'x86_64 -no-pie -fno-pie' 'aarch64 -pie'; do
  read -ra words <<<"$build"
  "${words[0]}-linux-gnu-g++" -O2 "${words[@]:1}" -Wl,--emit-relocs app.cc -o app || exit 2
  drop_in -reorder-blocks=reverse
  judge "qemu-${words[0]}" -L "/usr/${words[0]}-linux-gnu" && ! grep skip log || exit 1
done
