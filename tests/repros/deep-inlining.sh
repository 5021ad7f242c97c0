# A right output with very deep inlining is proved or unproved, and never refuted.
depth=${DEPTH:-24}
{
  for ((i = 0; i < depth; i++)); do
    echo ".globl f$i; .type f$i, @function; f$i: addl \$1, %eax; call f$((i + 1)); addl \$2, %eax; ret; .size f$i, .-f$i"
  done
  echo ".globl f$depth; .type f$depth, @function; f$depth: addl \$3, %eax; ret; .size f$depth, .-f$depth"
  echo '.globl top; .type top, @function; top: movl %edi, %eax; call f0; ret; .size top, .-top'
  echo '.section .note.GNU-stack, "", @progbits'
} >chain.s
echo 'int printf(const char *, ...), top(int); int main(int c, char **v) { printf("%d\n", top(c)); }' >app.c
gcc -O2 -Wl,--emit-relocs app.c chain.s -o app || exit 2
timeout -s KILL 60 "$bolt" app -o out -inline-all -inline-max-iters=40 2>&1 | head -c 100000 >log
judge || exit 2
not_refuted
