"""The build script for OSS-Fuzz and ClusterFuzzLite, in the environment that they give it."""

import os
import subprocess
import zipfile

from bench import ROOT

FLAGS = ("-O1 -fno-omit-frame-pointer -gline-tables-only -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION"
         " -fsanitize=address -fsanitize-address-use-after-scope -fsanitize=fuzzer-no-link")


def test_the_script_leaves_fuzzers_that_run_elsewhere(tmp_path):
    folders = {name: tmp_path / name for name in ("SRC", "WORK", "OUT")}
    for folder in folders.values():
        folder.mkdir()
    (folders["SRC"] / "spoold").symlink_to(ROOT)
    subprocess.run(["bash", "-eux", ROOT / ".clusterfuzzlite/build.sh"], check=True, env={
        **os.environ, **folders, "CC": "clang", "CXX": "clang++", "CFLAGS": FLAGS,
        "CXXFLAGS": FLAGS, "LIB_FUZZING_ENGINE": "-fsanitize=fuzzer", "SANITIZER": "address",
        "FUZZING_ENGINE": "libfuzzer", "ARCHITECTURE": "x86_64"})

    out = folders["OUT"].rename(tmp_path / "elsewhere")
    for seeds in ROOT.glob("fuzz/targets/*/seeds"):
        name, corpus = seeds.parent.name, tmp_path / "corpus" / seeds.parent.name
        zipfile.ZipFile(out / f"{name}_seed_corpus.zip").extractall(corpus)
        assert sorted(os.listdir(corpus / "seeds")) == sorted(os.listdir(seeds))
        words = [f"-dict={name}.dict"] if (seeds.parent / "dictionary").exists() else []
        subprocess.run(["setarch", "-R", out / name, "-runs=0", "-rss_limit_mb=0", *words, corpus],
                       check=True, cwd=out)
    libraries = subprocess.run(["ldd", out / "game"], capture_output=True, text=True).stdout
    assert f"{out}/lib/libjansson" in libraries
