# -frame-opt takes a preserve_none callee to keep the registers that the standard convention saves.
cat >app.c <<'END'
#include <stdio.h>
#include <stdlib.h>
#define NI __attribute__((noinline))
volatile long sink;
NI __attribute__((preserve_none)) long step(long a,long b,long c,long d){ __asm__ volatile("xor %%ebx,%%ebx":::"rbx"); sink=a; return a*3+b*5+c*7+d; }
NI long rare(long x){ sink=x; return x+1; }
NI long drive(long n){ long r=step(n,n+1,n+2,n+3); if(__builtin_expect(r==-1,0)){ long k=rare(r); long j=rare(k); return rare(j+k)+k; } return r+1; }
int main(int argc,char**argv){ long s=0; for(long i=0;i<100000*argc;i++) s+=drive(i)^i; printf("%ld\n",s); }
END
clang-19 -O2 -Wl,--emit-relocs app.c -o app || exit 2
"$bolt" app -instrument -instrumentation-file="$PWD/app.fdata" -o inst >/dev/null 2>&1 && ./inst >/dev/null || exit 2
drop_in -data app.fdata -frame-opt=hot
judge
