---
header:
  profile-version: 1
  binary-name:     'app'
  binary-build-id: 16a5cef9e7d6ff7ac3e0f14adc35e8b504454074
  profile-flags:   [ lbr ]
  profile-origin:  branch profile reader
  profile-events:  ''
  dfs-order:       false
  hash-func:       xxh3
functions:
  - name:            _init
    fid:             1
    hash:            0xA4597C63995DE6B7
    exec:            1
    nblocks:         3
    blocks:
      - bid:             0
        insns:           4
        hash:            0xFB0019F549530000
        exec:            1
        succ:            [ { bid: 2, cnt: 1 }, { bid: 1, cnt: 0 } ]
      - bid:             2
        insns:           2
        hash:            0x27E309B7820012
  - name:            _start
    fid:             2
    hash:            0x980CB2458B121A5E
    exec:            1
    nblocks:         1
...
