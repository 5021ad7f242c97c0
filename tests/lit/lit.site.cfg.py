"""What BOLT's build would generate for its tests. lit defines `config` and `lit_config`."""
# ruff: noqa: F821

import shutil
import sys

import lit.llvm

LLVM = "/usr/lib/llvm-22"
work = lit_config.params["work"]
config.llvm_src_root = config.llvm_obj_root = LLVM
config.bolt_obj_root = work
config.llvm_tools_dir = f"{work}/bin"
config.llvm_libs_dir = config.llvm_shlib_dir = f"{LLVM}/lib"
config.lit_tools_dir = config.llvm_use_sanitizer = config.libbolt_rt_instr = config.libbolt_rt_hugify = ""
config.host_triple = config.target_triple = "x86_64-unknown-linux-gnu"
config.host_arch = "x86_64"
config.python_executable = sys.executable
config.bolt_clang, config.bolt_lld, config.gnu_ld = f"{LLVM}/bin/clang", f"{LLVM}/bin/ld.lld", shutil.which("ld.bfd")
config.bolt_enable_runtime = True
config.targets_to_build = "X86;AArch64;RISCV"
config.environment.update(BOLTGUARD_BOLT=f"{LLVM}/bin/llvm-bolt", BOLTGUARD_CACHE="off")

lit.llvm.initialize(lit_config, config)
lit_config.load_config(config, lit_config.params["source"] + "/bolt/test/lit.cfg.py")
