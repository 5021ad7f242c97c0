# Healthy. It holds addresses in every way that C can, with hot and cold users of each function.
fails_on=(22)
flags=(-reorder-blocks=ext-tsp -split-functions -lite=1)
compile() { gcc -O2 -fPIE -pie -Wl,--emit-relocs main.c -o app; }
profile() {
  printf '0 [unknown] 0 1 %s 0 0 100\n' main twice thrice choose >app.fdata
  printf '4 main 0 4 %s 0 100\n' counter handlers >>app.fdata
}
