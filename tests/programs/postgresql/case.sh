# PostgreSQL's server, trained on its regression tests and checked by them. Needs bison and flex.
# The server refuses to run as root, so there the folder must be one that the user nobody can reach.
flags=("${clang_flags[@]}")
compile() {
  [ -d source ] || "$here/../../scripts/debian-source" postgresql-15 bookworm source
  (cd source && ./configure -q --without-readline --without-zlib LDFLAGS_EX=-Wl,--emit-relocs &&
    make -s -j"$(nproc)" && make -s -C src/test/regress all && make -s temp-install) >build.log 2>&1
  cp source/src/backend/postgres app
}
run() (
  as=()
  [ "$(id -u)" != 0 ] || { chown -R nobody . && as=(setpriv --reuid=nobody --regid=nogroup --clear-groups); }
  cp "$1" source/tmp_install/usr/local/pgsql/bin/postgres &&
    "${as[@]}" make -s -C source/src/test/regress check NO_TEMP_INSTALL=1 | grep 'All .* tests passed'
)
profile() {
  mkdir -p counts
  "$bin/llvm-bolt" app -instrument -instrumentation-file="$PWD/counts/p" -instrumentation-file-append-pid -o app.inst >/dev/null 2>&1
  run ./app.inst >/dev/null
  find counts -type f -size +0 -exec "$bin/merge-fdata" {} + >app.fdata 2>/dev/null
  rm -r app.inst counts
}
