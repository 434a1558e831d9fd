"""Configures lit. docs/development.md lists the substitutions."""

import os
import shlex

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

plugin = shlex.quote(os.path.join(config.lull_build, "lib", "LullPlugin.so"))
config.substitutions += [
    ("%opt", f"opt -load {plugin} -load-pass-plugin {plugin} -lull=verify"),
    ("%cc-stacks", "lull-cc -flull-verify -fverify-intermediate-code"),
    ("%cxx-stacks", "lull-c++ -std=c++20 -flull-verify -fverify-intermediate-code"),
    ("%cc", "lull-cc -flull-strict -flull-verify -fverify-intermediate-code"),
    ("%cxx", "lull-c++ -std=c++20 -flull-strict -flull-verify -fverify-intermediate-code"),
    # Compares standard input with the test's OUT: lines.
    ("%check-output", "FileCheck %s --check-prefix=OUT --match-full-lines --implicit-check-not={{.}}"),
    ("%general", "-Xclang -mllvm -Xclang -lull=form=general"),
    ("%plugin", plugin),
    ("%root", shlex.quote(config.lull_source)),
    ("%build", shlex.quote(config.lull_build)),
]
