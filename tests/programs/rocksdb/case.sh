# RocksDB, in C++ with exceptions, under its own test of the C API. Needs librocksdb-dev.
flags=("${clang_flags[@]}")
compile() {
  [ -d source ] || "$here/../../scripts/debian-source" rocksdb bookworm source db/c_test.c
  gcc -O2 -c source/db/c_test.c
  g++ -Wl,--emit-relocs c_test.o -l:librocksdb.a -lsnappy -lz -lbz2 -llz4 -lzstd -o app
}
run() { mkdir -p databases && TEST_TMPDIR=$PWD/databases "$1" 2>&1 | tail -n 1; }
