# GCC marks a noexcept function by an empty exception table, which BOLT drops.
cat >app.cc <<'END'
#include <cstdio>
#include <exception>
#include <unistd.h>
__attribute__((noipa)) void thrower(int n){ if(n) throw n; }
int held;
struct Lock { Lock(){held=1;} ~Lock(){held=0;} };
__attribute__((noipa)) void commit(int n) noexcept { Lock l; thrower(n); }
void (*volatile job)(int)=commit;
int main(int argc,char**){ std::set_terminate([]{puts("terminate");fflush(stdout);_exit(0);});
 try{ job(argc);}catch(int){ printf("escaped noexcept, held=%d\n",held);} }
END
g++ -O2 -Wl,--emit-relocs app.cc -o app || exit 2
drop_in
judge
