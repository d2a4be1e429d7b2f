"""What counts as a hang or as too much memory, and how the sanitizers are told."""

HANG_SECONDS = 5
MEMORY_MIB = 1024  # A job's default limit.
# The engines make inputs of up to twice the longest seed, within these. The upper is AFL++'s.
INPUT_BYTES = (128 << 10, 1 << 20)

# libFuzzer's own watch on the resident size is a thread, which passes for a leak if it starts late.
LIBFUZZER_FLAGS = [f"-malloc_limit_mb={MEMORY_MIB}", "-rss_limit_mb=0"]
# The last also gives functions the frames that plugin/surroundings.c fills.
ALWAYS = (f"mmap_limit_mb={2 * MEMORY_MIB}:hard_rss_limit_mb={2 * MEMORY_MIB}:"
          "detect_stack_use_after_return=1")


def environment(symbols: bool, leaks: bool = True) -> dict[str, str]:
    """For running given inputs, with every check on."""
    common = f"symbolize={int(symbols)}:color=never"
    return {
        "ASAN_OPTIONS": f"{common}:{ALWAYS}:detect_leaks={int(leaks)}",
        "UBSAN_OPTIONS": f"{common}:print_stacktrace=1",
        "LSAN_OPTIONS": "",
    }


def hurried_environment(asan_options: str) -> dict[str, str]:
    """For an engine, whose failures are run again for their report, and so can go without one."""
    return {
        "ASAN_OPTIONS": f"symbolize=0:malloc_context_size=2:quarantine_size_mb=8:{ALWAYS}:"
                        + asan_options,
        "UBSAN_OPTIONS": "symbolize=0",
        "LSAN_OPTIONS": "symbolize=0",
        "SPOOLD_FUZZ_HURRY": "1",
    }
