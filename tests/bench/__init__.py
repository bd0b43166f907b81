"""The benchmarks. Each module of suites/ lists the binaries that it needs in BUILDS, and has a
function `measure(bench)` that yields Rows, and Headlines for the README."""
