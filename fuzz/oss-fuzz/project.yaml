# For projects/spoold/ in OSS-Fuzz. Whoever applies fills in the first three.
homepage: ""
main_repo: ""
primary_contact: ""
language: c
base_os_version: ubuntu-24-04
fuzzing_engines:
  - libfuzzer
  - afl
# MemorySanitizer would need jansson, inih, Nettle and libuv to be built for it.
sanitizers:
  - address
  - undefined
