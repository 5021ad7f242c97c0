# A program goes on after __builtin_debugtrap, and BOLT deletes what follows it.
cat >app.c <<'END'
#include <stdio.h>
#include <signal.h>
#include <ucontext.h>
static void h(int s,siginfo_t*i,void*c){ ((ucontext_t*)c)->uc_mcontext.pc+=4; }
__attribute__((noinline)) int f(int x){ if(x==1){ __builtin_debugtrap(); x=printf("resumed\n"); } return x; }
int main(int c,char**v){ struct sigaction s={.sa_sigaction=h,.sa_flags=SA_SIGINFO}; sigaction(SIGTRAP,&s,0); printf("%d\n",f(c)); }
END
clang-19 --target=aarch64-linux-gnu -O2 -Wl,--emit-relocs app.c -o app || exit 2
drop_in
judge qemu-aarch64 -cpu max -L /usr/aarch64-linux-gnu
