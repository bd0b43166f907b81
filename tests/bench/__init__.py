"""The benchmarks. Each module of suites/ has a function `measure(bench)` that yields Rows."""
