#!/bin/bash
# Builds every target for OSS-Fuzz or ClusterFuzzLite, each with its seeds and its dictionary.
# They set SRC, WORK, OUT, CC, CXX, CFLAGS, CXXFLAGS and LIB_FUZZING_ENGINE.
set -euo pipefail
shopt -s nullglob
cd "$SRC/spoold"

cmake -B "$WORK/spoold" -G Ninja -C fuzz/builds/oss-fuzz.cmake
cmake --build "$WORK/spoold" --target fuzz_all

mkdir -p "$OUT/lib"
for folder in fuzz/targets/*/; do
    name=$(basename "$folder")
    program=$WORK/spoold/fuzz/kit/$name
    cp "$program" "$OUT/"
    # All but the C library and the compiler's, which must be those of the machine that runs it.
    ldd "$program" | awk '$3 ~ /^\// && $1 !~ /^lib(c|m|dl|rt|pthread|resolv|util|gcc_s|stdc\+\+)\.so/ {
        print $3 }' | xargs -r cp -t "$OUT/lib"
    rm -f "$OUT/${name}_seed_corpus.zip"
    (cd "$folder" && zip -q "$OUT/${name}_seed_corpus.zip" {seeds,findings}/*)
    [[ ! -f $folder/dictionary ]] || cp "$folder/dictionary" "$OUT/$name.dict"
done
