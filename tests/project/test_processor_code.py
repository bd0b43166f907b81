"""What is particular to a processor stays in that processor's folders."""

import re

import pytest
from harness import ROOT

HOMES = (
    "runtime/agent/arch/x86_64",
    "runtime/agent/arch/aarch64",
    "pass/x86_64",
    "pass/aarch64",
    "runtime/writer/x86_64",
    "runtime/writer/aarch64",
    "runtime/abi/processor.h",
)

SIGNS = [
    r"\b(__asm__|asm)\b\s*(volatile\b|goto\b|\(\s*\"[^\"]*[\s%:])",  # not a symbol's label
    r"\b([re](ax|bx|cx|dx|si|di|bp|sp|ip)|[xyz]mm\d*|rdtsc|cpuid|endbr64)\b",
    r"\b(REG_R\w\w?|gregs|uc_mcontext|R_X86_64_\w+|EM_X86_64|__x86_64__|__m128i|_mm_\w+)\b",
    r"\b\w+intrin\.h\b",
    # Newer processors have only the successors of these calls.
    r"\bSYS_(open|stat|lstat|access|unlink|readlink|rename|mkdir|poll|select|epoll_wait|pause"
    r"|pipe|dup2|fork|vfork|arch_prctl)\b",
    r"^\s+(mov|push|call|ret|jmp)[a-z]?\s+[%$*]",
    # aarch64. Its lowest registers are left out, since x0 and x1 are also coordinates.
    r"\b([xw]([89]|[12]\d|30)|[xw]zr|tpidr_el0|cntvct_el0|fp[sc]r|adrp|xpaclri|(pac|aut)i[ab]sp)\b",
    r"\b(R_AARCH64_\w+|EM_AARCH64|__aarch64__|__ARM_\w+|NT_ARM_\w+|HWCAP2?_\w+|fpsimd_context)\b",
    r"\b(arm_(neon|sve|acle)\.h|__builtin_(arm|aarch64)_\w+|u?int\d+x\d+_t|float\d+x\d+_t)\b",
    r"^\s+(ld[rp]|st[rp]|cbn?z|mrs|msr|svc|hint|blr?)\s+[xwq#]\d",
]


def signs_in(text):
    return [found[0] for sign in SIGNS for found in re.finditer(sign, text, re.MULTILINE)]


def test_none_is_outside_its_folders():
    sources = [
        path.relative_to(ROOT)
        for top in ("format", "pass", "runtime", "viewer")
        for path in (ROOT / top).rglob("*")
        if path.suffix in (".c", ".cpp", ".h", ".S", ".inc")
    ]
    found = {source: signs_in((ROOT / source).read_text()) for source in sources}
    inside = {source for source in sources if any(map(source.is_relative_to, HOMES))}
    assert any(found[source] for source in inside)
    assert {
        source: signs for source, signs in found.items() if signs and source not in inside
    } == {}


@pytest.mark.parametrize(
    "line",
    [
        '__asm__("add %1, %0" : "+m"(sum) : "r"(one));',
        '__asm__ volatile("pause");',
        "context->uc_mcontext.gregs[REG_RIP]",
        "#include <emmintrin.h>",
        "zp_syscall(SYS_open, path, O_RDONLY)",
        '"{r10}"  /* with rax */',
        "        push    %r8",
        '"={x15},~{lr}"',
        "offset += read(tpidr_el0);",
        "#ifdef __aarch64__",
        "case R_AARCH64_JUMP_SLOT:",
        "getauxval(AT_HWCAP) & HWCAP_SVE",
        "#include <arm_neon.h>",
        "uint8x16_t bytes;",
        "        stp     x0, x1, [sp]",
    ],
)
def test_a_leak_is_noticed(line):
    assert signs_in(line)
