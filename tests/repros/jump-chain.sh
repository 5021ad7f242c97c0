# A right output with a long chain of jumps is proved or unproved, and never refuted.
length=${LENGTH:-300}
{
  echo '.globl hop; .type hop, @function; hop: movl %edi, %eax; jmp .L0'
  for ((i = length - 1; i >= 0; i--)); do
    echo ".L$i: addl \$$i, %eax; jmp .L$((i + 1))"
  done
  echo ".L$length: ret; .size hop, .-hop"
  echo '.section .note.GNU-stack, "", @progbits'
} >chain.s
echo 'int printf(const char *, ...), hop(int); int main(int c, char **v) { printf("%d\n", hop(c)); }' >app.c
gcc -O2 -Wl,--emit-relocs app.c chain.s -o app || exit 2
timeout -s KILL 60 "$bolt" app -o out -reorder-blocks=reverse 2>&1 | head -c 100000 >log
judge || exit 2
not_refuted
