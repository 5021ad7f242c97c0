# The real thing: CPython 3.13 built by clang 19 from source, under its Makefile's flags. BOLT 19 crashes
# on dozens of inlined functions (llvm #163263), and -icf=1 folds slot wrappers that the
# interpreter compares (cpython #148832). Takes about five minutes; build/ is left ready for a plain make.
fails_on=(19 22 16)
flags=('-skip-funcs=_PyEval_EvalFrameDefault,sre_ucs1_match/1,sre_ucs2_match/1,sre_ucs4_match/1'
  "${cpython_flags[@]}")
training=(-m test --pgo test_json test_re test_dict test_list test_struct test_float test_long test_set)
compile() {
  "$here/../../scripts/debian-source" python3.13 trixie source && mkdir -p build
  (cd build && ../source/configure -q --enable-bolt --disable-test-modules CC=clang-19 PROFILE_TASK="${training[*]}" \
    LLVM_BOLT="${LLVM_BOLT:-$bin/llvm-bolt}" MERGE_FDATA="$bin/merge-fdata" && make -s -j"$(nproc)" build_all) >build.log 2>&1
  cp build/python app
}
profile() {
  "$bin/llvm-bolt" app "${flags[0]}" -instrument -instrumentation-file-append-pid -instrumentation-file="$PWD/raw" \
    -o build/instrumented >/dev/null 2>&1
  build/instrumented "${training[@]}" >/dev/null
  "$bin/merge-fdata" raw.*.fdata >app.fdata 2>/dev/null
  rm build/instrumented raw.*.fdata
}
run() { PYTHONHOME=source PYTHONPATH=source/Lib "$1" -S -B workload.py; }
