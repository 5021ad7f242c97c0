# GCC moves the clean-up of two functions to .cold parts that have the same instructions but other
# frames. -icf folds them and keeps the rules of one, so an exception through the other goes astray.
fails_on=(22 19 16 15)
flags=(-icf=1 -reorder-blocks=ext-tsp -lite=0)
compile() { g++ -O2 -Wl,--emit-relocs main.cc -o app; }
