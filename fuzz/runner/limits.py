"""What counts as a hang or as too much memory, and how the sanitizers are told."""

HANG_SECONDS = 5
MEMORY_MIB = 1024  # A job's default limit.
INPUT_BYTES = 4096  # Of what the engines make. A harness may stretch it.

LIBFUZZER_FLAGS = [f"-malloc_limit_mb={MEMORY_MIB}", f"-rss_limit_mb={2 * MEMORY_MIB}"]
# For many small allocations. libFuzzer looks only once a second, and AFL++ not at all.
HEAP_LIMIT = f"mmap_limit_mb={2 * MEMORY_MIB}"


def environment(symbols: bool) -> dict[str, str]:
    """For running given inputs, with every check on."""
    common = f"symbolize={int(symbols)}:color=never"
    return {
        "ASAN_OPTIONS": f"{common}:{HEAP_LIMIT}:detect_leaks=1:detect_stack_use_after_return=1",
        "UBSAN_OPTIONS": f"{common}:print_stacktrace=1",
        "LSAN_OPTIONS": "",
    }


def hurried_environment(asan_options: str) -> dict[str, str]:
    """For an engine, whose failures are run again for their report, and so can go without one."""
    return {
        "ASAN_OPTIONS": f"symbolize=0:malloc_context_size=2:quarantine_size_mb=8:{HEAP_LIMIT}:"
                        + asan_options,
        "UBSAN_OPTIONS": "symbolize=0",
        "LSAN_OPTIONS": "symbolize=0",
        "SPOOLD_FUZZ_HURRY": "1",
    }
