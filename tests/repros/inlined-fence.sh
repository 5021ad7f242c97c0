# A fence is a locked store to the top of the stack, which leaves the return address as it is.
cat >app.c <<'END'
int flag;
__attribute__((noipa)) int wake(int x) { __atomic_thread_fence(__ATOMIC_SEQ_CST); return flag + x; }
__attribute__((noipa)) int work(int x) { return wake(x - 1); }
int main(int argc, char **argv) { return work(argc); }
END
gcc -O2 -Wl,--emit-relocs app.c -o app || exit 2
"$bolt" app -o out -force-inline=wake >/dev/null 2>&1 && judge || exit 2
"$guard" verify app out >log && ! grep unwind: log
