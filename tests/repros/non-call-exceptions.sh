# Under -fnon-call-exceptions a trapping instruction has a landing pad, which BOLT drops.
cat >app.cc <<'END'
#include <cstdio>
#include <csignal>
static void h(int){ throw 42; }
__attribute__((noipa)) int divide(int a,int b){ try { return a/b; } catch(int){ return -1; } }
int main(int argc,char**){ struct sigaction s={}; s.sa_handler=h; s.sa_flags=SA_NODEFER; sigaction(SIGFPE,&s,0);
 printf("%d\n",divide(10,argc-1)); }
END
g++ -O2 -fnon-call-exceptions -Wl,--emit-relocs app.cc -o app || exit 2
drop_in
judge
