"""Tests zprof for aarch64 on an x86-64 machine, under emulation."""
