# No failure: `mixed` for AArch64.
fails_on=(22)
flags=(-reorder-blocks=ext-tsp -reorder-functions=cdsort -split-functions -split-all-cold -split-eh -lite=0)
compile() {
  aarch64-linux-gnu-g++ -O2 -static-libstdc++ -Wl,--emit-relocs,--gc-sections \
    "$(dirname "${BASH_SOURCE[0]}")/../mixed/main.cc" -o app
}
run() { qemu-aarch64 -L /usr/aarch64-linux-gnu "$1"; }
# The x86-64 packages cannot instrument AArch64 code, so samples are made up.
profile() {
  aarch64-linux-gnu-nm -S -t d app | awk 'BEGIN { print "no_lbr" }
    $3 ~ /^[TWt]$/ { for (at = 0; at < $2 + 0; at += 44) print 1, $4 ($3 == "t" ? "/1" : ""), sprintf("%x", at), 1 + ++n * 37 % 101 }' >app.fdata
}
