"""The man page and the completions, in the programs that read them."""

import re

import pytest
from harness import BUILD, ROOT, output_of, run, zprof

COMMANDS = re.findall(r"^  ([a-z+]+) {2,}", zprof("--help").stdout, re.MULTILINE)


def test_the_man_page_has_every_command_and_option():
    page = BUILD / "share/man/man1/zprof.1"
    done = run(["man", "--warnings", "-l", page], ROOT, {"MANWIDTH": "300", "LC_ALL": "C"})
    assert (done.returncode, done.stderr) == (0, "")
    assert "view" in COMMANDS
    for command in COMMANDS:
        assert f"\n   zprof {command}\n" in done.stdout
        for option in re.findall(r"^ +(?:-., )?(--[a-z-]+)", zprof("help", command).stdout, re.M):
            assert re.search(rf"^ +(-., )?{option}\b", done.stdout, re.MULTILINE), option


CASES = [
    ("zprof doc", "doctor"),
    ("zprof view --full", "--full-names"),
    ("zprof view --folded peak", "peak-bytes"),
    ("zprof run --call-time s", "sampled"),
]


@pytest.mark.parametrize("line, expected", [*CASES, ("zprof doctor --fo", "")])
def test_bash(line, expected):
    script = f""". "$0"; COMP_WORDS=({line}); COMP_CWORD={len(line.split()) - 1}
                 _zprof; echo "${{COMPREPLY[@]}}" """
    completion = BUILD / "share/bash-completion/completions/zprof"
    assert output_of(["bash", "-c", script, completion], ROOT).strip() == expected


def test_the_bash_script_is_clean():
    done = run(["shellcheck", BUILD / "share/bash-completion/completions/zprof"], ROOT)
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.parametrize("line, expected", CASES)
def test_zsh(folder, line, expected):
    """Types the line and a tab into a real shell, whose zprof only notes its arguments."""
    (folder / ".zshrc").write_text(
        f"""fpath=({BUILD}/share/zsh/site-functions $fpath)
        autoload compinit && compinit -u -D
        zprof() {{ print -r -- "$@" > typed; exit }}
        PS1=ready"""
    )
    script = f"""zmodload zsh/zpty; zpty shell zsh -d -i; zpty -r shell seen '*ready*'
                 zpty -w shell $'{line}\\t'; while zpty -r shell seen; do :; done"""
    output_of(["zsh", "-f", "-c", script], folder, {"ZDOTDIR": folder, "TERM": "vt100"})
    assert (folder / "typed").read_text().split()[-1] == expected
