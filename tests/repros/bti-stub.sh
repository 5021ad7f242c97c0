# Under BTI, a stub that ends in br x16 needs a landing at its target.
bolt=${BOLT:-/usr/lib/llvm-19/bin/llvm-bolt}
cat >app.c <<'END'
static long sys(long n,long a,long b,long c){ register long x8 __asm__("x8")=n,x0 __asm__("x0")=a,x1 __asm__("x1")=b,x2 __asm__("x2")=c; __asm__ volatile("svc 0":"+r"(x0):"r"(x8),"r"(x1),"r"(x2):"memory"); return x0; }
volatile int sink; char arena[160<<20];
__attribute__((noipa)) static int helper(int x){ sink=x; sink=x+1; return x*3+sink; }
__attribute__((noipa)) int cold(int x){ return helper(x)+1; }
__attribute__((noipa)) int target(int x){ sink=x; sink=x*5; return x+helper(x); }
int (*volatile fp)(int)=target;
void _start(void){ int r=fp(1)+cold(2); sys(64,1,(long)"ok\n",3); sys(93,r&0,0,0); }
END
aarch64-linux-gnu-gcc -O2 -mbranch-protection=bti -nostdlib -static -Wl,--emit-relocs app.c -o app || exit 2
drop_in -use-gnu-stack -skip-funcs=helper/1
judge qemu-aarch64 -cpu max -L /usr/aarch64-linux-gnu
