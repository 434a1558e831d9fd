"""Configures lit. docs/development.md lists the substitutions."""

import os
import re
import platform
import shlex
import subprocess

import lit.formats

config.name = "Lull"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".ll", ".c", ".cpp", ".test"]
config.excludes = ["Inputs", "unit", "package", "targets"]
config.test_source_root = os.path.join(config.lull_source, "test")
config.test_exec_root = os.path.join(config.lull_build, "test")
config.environment["PATH"] = os.pathsep.join(
    [os.path.join(config.lull_build, "bin"), config.llvm_tools, os.environ["PATH"]]
)
config.environment["HOME"] = os.path.expanduser("~")
config.available_features.add(f"llvm-{config.llvm_version}")
config.available_features.add(platform.machine())

# A plugin cannot read the bitcode of a newer LLVM.
for name in ("CARGO_HOME", "RUSTUP_HOME"):
    if name in os.environ:
        config.environment[name] = os.environ[name]
rustc = subprocess.run("rustc -vV", shell=True, capture_output=True, text=True, env=config.environment)
rustc_llvm = re.search(r"LLVM version: (\d+)", rustc.stdout)
if rustc_llvm and 15 <= int(rustc_llvm[1]) <= config.llvm_version:
    config.available_features.add("rustc")
else:
    lit_config.note(f"the Rust test is unsupported: it needs rustc on LLVM 15 to {config.llvm_version}")

llvm = os.path.dirname(config.llvm_tools)
library_folders = [os.path.join(prefix, "lib") for prefix in (config.lull_build, llvm)]
c_api = [f"-I{config.lull_source}/include", f"-isystem{llvm}/include"]
c_api += [flag for folder in library_folders for flag in (f"-L{folder}", f"-Wl,-rpath,{folder}")]

plugin = shlex.quote(os.path.join(config.lull_build, "lib", "LullPlugin.so"))
config.substitutions += [
    ("%opt", f"opt -load {plugin} -load-pass-plugin {plugin} -lull=verify"),
    ("%cc-stacks", "lull-cc -flull-verify -fverify-intermediate-code"),
    ("%cxx-stacks", "lull-c++ -std=c++20 -flull-verify -fverify-intermediate-code"),
    ("%cc", "lull-cc -flull-strict -flull-verify -fverify-intermediate-code"),
    ("%cxx", "lull-c++ -std=c++20 -flull-strict -flull-verify -fverify-intermediate-code"),
    # Compares standard input with the test's OUT: lines.
    ("%check-output", "FileCheck %s --check-prefix=OUT --match-full-lines --implicit-check-not={{.}}"),
    ("%check-manual", shlex.quote(os.path.join(config.test_source_root, "Inputs", "check-manual"))),
    ("%general", "-Xclang -mllvm -Xclang -lull=form=general"),
    ("%link-c-api", shlex.join([*c_api, "-lLullC", "-lLLVM"])),
    ("%emit-ir", "clang -I%root/include -O1 -Xclang -disable-llvm-passes -S -emit-llvm"),
    ("%plugin", plugin),
    ("%root", shlex.quote(config.lull_source)),
    ("%build", shlex.quote(config.lull_build)),
]
# lit expands these next, and would leave `rm -rf %t` to split at a space in the path.
config.substitutions += [(rf"{path}\b", f"'{path}'") for path in ("%s", "%S", "%t")]
if "'" in config.lull_source + config.lull_build:
    lit_config.fatal("the tests cannot run from a checkout or build folder with a ' in its path")
