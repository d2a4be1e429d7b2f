"""Provides each target's programs, one for each build: libfuzzer, afl or coverage.

In the source tree CMake makes them. Installed, they lie ready beside the runner. Either way a
build has a kit, a folder with the bundled harnesses and with what a plugin is linked against.
"""

import fcntl
import os
import shlex
import shutil
from pathlib import Path

from . import CannotRun, process
from .targets import HOME, Plugin, Target

INSTALLED = not (HOME / "CMakeLists.txt").exists()
COVERAGE_FLAGS = ["-fprofile-instr-generate", "-fcoverage-mapping"]


def require(program: str, package: str) -> None:
    if not shutil.which(program):
        raise CannotRun(f"{program} is missing. On Debian: apt-get install {package}")


def constants_of(program: Path) -> Path:
    """The dictionary that AFL++'s compiler draws from a plugin. Its comparison logging needs the
    help: under AddressSanitizer it overlooks a memcmp() with a short string."""
    return program.with_name(f"{program.name}.dict")


def _combine(unit: Path, parts: process.Command, symbols: list[str]) -> None:
    """Makes one object file of several, in which only the `symbols` stay global."""
    log = unit.with_name("build.log")
    process.must_run(["ld", "-r", "-o", unit, *parts], log)
    process.must_run(["objcopy", "--wildcard", *symbols, unit], log)


def _run_paths(libs: list[str]) -> list[str]:
    """Has the program look for shared libraries where the linker found them."""
    folders = [word[2:] or after for word, after in zip(libs, [*libs[1:], ""]) if word[:2] == "-L"]
    folders += [os.path.dirname(word) for word in libs if word[:1] == "/" and ".so" in word]
    return [word for folder in folders for word in ("-Xlinker", "-rpath", "-Xlinker", folder)]


class Programs:
    def __init__(self, trees: Path, plugins: Path) -> None:
        """`trees` takes CMake's build trees, and `plugins` the programs made from plugins."""
        self._trees = trees
        self._plugins = plugins

    def path(self, build: str, target: Target) -> Path:
        if target.plugin:
            return self._plugins / build / target.name
        return self._kit(build) / target.name

    def make(self, build: str, targets: list[Target]) -> None:
        bundled = [f"fuzz_{target.name}" for target in targets if not target.plugin]
        if bundled and INSTALLED and build == "coverage":
            raise CannotRun("coverage of the bundled targets needs the source tree")
        if bundled:
            self._make_goals(build, bundled)
        for target in targets:
            if target.plugin:
                self._link_plugin(build, target.plugin, self.path(build, target))

    def install(self, build: str, prefix: Path) -> None:
        if INSTALLED:
            raise CannotRun("--install needs the source tree")
        self._make_goals(build, ["fuzz_all"], prefix)

    def _kit(self, build: str) -> Path:
        return HOME / build if INSTALLED else self._trees / build / "fuzz" / "kit"

    def _make_goals(self, build: str, goals: list[str], prefix: Path | None = None) -> None:
        if INSTALLED:
            return
        require("cmake", "cmake")
        require("clang", "clang libclang-rt-dev")
        tree = self._trees / build
        tree.mkdir(parents=True, exist_ok=True)
        with (tree / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # Campaigns with different states share the trees.
            process.must_run(
                ["cmake", "-S", HOME.parent, "-B", tree, "-C", HOME / "builds" / f"{build}.cmake"],
                tree / "build.log", {"CMAKE_GENERATOR": "Ninja"} if shutil.which("ninja") else {})
            process.must_run(["cmake", "--build", tree, "--parallel", str(os.cpu_count() or 1),
                              "--target", *goals], tree / "build.log")
            if prefix:
                process.must_run(["cmake", "--install", tree, "--component", "fuzz", "--prefix",
                                  prefix], tree / "build.log")

    def _link_plugin(self, build: str, plugin: Plugin, program: Path) -> None:
        require("clang", "clang libclang-rt-dev")
        base, flags = ("libfuzzer", COVERAGE_FLAGS) if build == "coverage" else (build, [])
        self._make_goals(base, ["fuzz_plugin_kit"])
        kit = self._kit(base)
        program.parent.mkdir(parents=True, exist_ok=True)
        constants_of(program).unlink(missing_ok=True)
        compiler = [*shlex.split((kit / "compile").read_text()), *flags, "-Qunused-arguments",
                    "-I", str(kit / "include"), *plugin.cflags]
        log = program.with_name("build.log")
        units = [program.with_name(f"unit-{number}.o") for number in range(len(plugin.sources))]
        for source, unit in zip(plugin.sources, units):
            process.must_run([*compiler, "-c", source, "-o", unit], log,
                             {"AFL_LLVM_DICT2FILE": str(constants_of(program))})
        # As in a worker, the names of the plugin and its libraries must not meet the host's.
        archives = [word for word in plugin.libs if word.endswith((".a", ".o"))]
        libs = [word for word in plugin.libs if not word.endswith(".o")]
        guest, host = program.with_name("plugin.o"), program.with_name("harness.o")
        _combine(guest, [*units, *archives], ["-G", "spoold_plugin",
                                              f"--redefine-syms={kit / 'renamed'}"])
        _combine(host, ["--whole-archive", kit / "libplugin.a"],
                 ["-G", "LLVMFuzzer*", "-G", "plugin_*", "-G", "exit"])
        process.must_run([*compiler, guest, host, "-o", program, *libs, *_run_paths(libs), "-lm"],
                         log)
