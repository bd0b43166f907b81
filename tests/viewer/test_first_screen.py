"""What real programs showed of the summary: each row must be true, whole and of use."""

import re
import shutil

import pytest
from harness import ZPROF, Profile, build, output_of, zprof
from harness.crafted import ALLOCATOR, SYNTHETIC, USER, Crafted, Frame, library


def your_lines(summary):
    return summary.split("Your lines")[1].split("\n\n")[0].splitlines()[2:]


def with_source(text):
    crafted = Crafted()
    for number, line in enumerate(text.splitlines(), 1):
        crafted.add("source_lines", file="/src/app.c", line=number, text=line)
    return crafted


def in_binary(name, binary, flags=0):
    return Frame(name, line=0, file="", flags=flags, binary=binary)


def test_a_path_shows_where_a_library_lies_between_two_of_its_steps(folder):
    crafted = Crafted()
    crafted.spend(["main", library("qsort"), library("msort"), "compare", "weigh"], 300)
    assert "main > … > compare > weigh\n" in crafted.save(folder).view()


@pytest.mark.parametrize("gap", ["[broken stack]", "[unknown code]", "[frames omitted]"])
def test_the_first_known_frame_stays_below_unknown_ones(folder, gap):
    crafted = Crafted()
    crafted.spend(["main"], 100)
    crafted.spend([Frame(gap, 0, file="", flags=SYNTHETIC), library("sha"), library("round")], 300)
    assert re.search(r"75.0% +300 ms +75.0% +sha ", crafted.save(folder).view())


def test_a_stripped_program_does_not_hide_the_names_in_its_libraries(folder):
    crafted = Crafted()
    start = in_binary("app+0x10", "/opt/app", USER)
    encode = [start, in_binary("encode", "/opt/libcodec.so")]
    crafted.spend([*encode, in_binary("libcodec.so+0x20", "/opt/libcodec.so")], 500)
    crafted.spend([start, in_binary("plugin.so+0x30", "/opt/plugin.so")], 300)
    crafted.spend([start, in_binary("write", "/lib/libc.so.6")], 200)
    summary = crafted.save(folder).view()
    assert re.search(r"50.0% +encode +libcodec.so\n", summary), summary
    assert re.search(r"30.0% +plugin.so\+0x30\n", summary)
    assert re.search(r"100.0% +app\+0x10 +write\n", summary)
    crafted.spend(["has_lines"], 1)
    assert re.search(r"99.9% +app\+0x10", crafted.save(folder).view())


def test_a_call_without_a_line_is_placed_at_its_function(folder):
    crafted = Crafted()
    crafted.spend(["main", Frame("format", line=0, start=40), library("snprintf")], 300)
    crafted.spend(["main", Frame("execute", line=0, start=70)], 400)
    (row,) = your_lines(crafted.save(folder).view())
    assert row.endswith("app.c:40  calls of snprintf in format")


@pytest.mark.parametrize("between", [" ", "\n"])
def test_entry_and_return_are_one_row_apart_from_destructors(folder, between):
    crafted = with_source(f"int match(int op){between}{{\n  if (op) {{\n    go();\n  }}\n}}")
    entry = 1 + between.count("\n")
    for line, ms in ((entry, 300), (entry + 3, 100), (entry + 4, 200)):
        crafted.spend([Frame("match", line, start=1)], ms)
    crafted.spend([Frame("match", entry + 4, start=1), library("Text::~Text")], 400)
    rows = your_lines(crafted.save(folder).view())
    assert re.fullmatch(rf" *50.0% +app.c:{entry} +entering and leaving match", rows[0])
    assert re.fullmatch(rf" *40.0% +app.c:{entry + 4} +}} runs Text::~Text", rows[1])
    assert re.fullmatch(r" *10.0% .* closing a block of match", rows[2])


@pytest.mark.parametrize("line", ["} catch (const Error &error) {", "} else if (other) {"])
def test_a_brace_is_not_taken_for_the_block_that_follows_it(folder, line):
    crafted = with_source(line)
    crafted.spend([Frame("parse", 1, 1), library("Node::~Node")], 300)
    assert your_lines(crafted.save(folder).view())[0].endswith("} runs Node::~Node")


def test_a_path_is_cut_between_its_steps(folder):
    crafted = Crafted()
    crafted.spend([f"project::detail::a_long_class_name::member_{n}" for n in range(9)], 300)
    crafted.spend([in_binary(f"program+0x{n}000", "/program", USER) for n in range(1, 12)], 200)
    summary = crafted.save(folder).view()
    assert re.search(r"%  … > (a_long_class_name::member_\d( > |\n)){3}", summary), summary
    assert re.search(r"%  … > program\+0x\d000( > \+0x\d+000){6,}\n", summary)


def test_small_copies_that_cost_nothing_are_left_to_the_full_report(folder):
    crafted = with_source("memcpy(few);\nmemcpy(many);\nwork();")
    crafted.spend([Frame("main", 3)], 300)
    crafted.measure("copies", [Frame("main", 1)], copies=500_000, copy_bytes=2_000_000)
    crafted.measure("copies", [Frame("main", 2)], copies=1000, copy_bytes=9_000_000)
    profile = crafted.save(folder)
    assert "memcpy(many)" in profile.view() and "memcpy(few)" not in profile.view()
    assert "memcpy(few)" in profile.view("--text")


def test_what_an_allocator_and_its_wrapper_do_inside_is_the_callers(folder):
    crafted = with_source("grow();")
    wrapper = [Frame("main", 1), Frame("zrealloc", 7, file="/src/zmalloc.c")]
    inside = [*wrapper, library("je_realloc", ALLOCATOR), library("arena_move")]
    crafted.spend(inside, 100)
    crafted.spend([*wrapper, library("je_malloc_usable_size")], 100)
    crafted.measure("copies", inside, type="void*[]", copies=1000, copy_bytes=9_000_000)
    summary = crafted.save(folder).view()
    assert re.fullmatch(r" *100.0% .* app.c:1 +grow\(\)", *your_lines(summary))
    assert re.search(r"\(by the allocator\) +app.c:1", summary)


def test_code_gives_way_before_a_place_is_cut(folder):
    crafted = Crafted()
    path = "/src/a_single_document_parser.cpp"
    crafted.add("source_lines", file=path, line=1, text=f"{'long_' * 20}call();")
    copied = "Holder<Project::detail::memory>"
    frame = Frame("main", file=path)
    crafted.measure("copies", [frame], type=copied, copies=10**9, copy_bytes=10**12)
    assert "a_single_document_parser.cpp:1" in crafted.save(folder).view().split("Copies")[1]


OBJECTS = """struct object { struct object *next; int tag; } *all;
FRAME struct object *new_object(int tag, size_t size) {
    struct object *made = malloc(size);
    made->tag = tag;
    made->next = all;
    all = made;
    return made;
}
FRAME struct object *new_text(size_t length) {
    struct object *made = malloc(sizeof *made + length);
    made->tag = 1;
    return made;
}
FRAME struct object *load(int fd, size_t size) {
    struct object *made = malloc(size);
    made->tag = read(fd, made, size);
    return made;
}
int main(int one, char **words) {
    TIMES(11) new_object(one, 40 * one);
    TIMES(12) free(KEEP(new_text(one)));
    TIMES(13) free(KEEP(load(-one, 50 * one)));
    return !all;
}"""


def test_an_allocator_of_objects_of_any_kind_is_a_wrapper(folder):
    rows = build(folder, OBJECTS).profile().report()["your_lines"]
    code = {row["allocs"]: row["code"] for row in rows}
    assert "new_object(one" in code[11] and "+ length" in code[12] and "malloc(size)" in code[13]


def test_a_wrapper_script_is_not_taken_for_its_program(folder):
    (folder / "app").write_text("#!/bin/bash\nexec /bin/true\n")
    (folder / "app").chmod(0o755)
    summary = zprof("run", "./app", cwd=folder).stderr
    assert re.search(r"(?s)is a script.* bash's own work.*--children.*Allocations", summary)
    assert "with -g" not in summary and "zprof cc" not in summary
    assert "script" not in zprof("run", "/bin/bash", "-c", ":", cwd=folder).stderr


def test_a_distributions_binary_needs_its_debug_package_and_no_rebuild(folder):
    app = build(folder, "int main(void) { CHURN(5, 8); }", "preload", flags=["-s"])
    assert app.profile().warns("build it with -g")
    (folder / "usr/bin").mkdir(parents=True)
    shutil.copy(folder / "app", folder / "usr/bin")
    output_of([ZPROF, "run", "-q", "-o", "packaged.ecoprof", "usr/bin/app"], folder)
    profile = Profile(folder / "packaged.ecoprof")
    assert profile.warns("-dbgsym") and not profile.warns("with -g")
    assert not profile.warns("zprof cc")


def test_binaries_with_the_same_fault_share_a_warning(folder):
    names = [f"part{number}" for number in range(6)]
    for name in names:
        (folder / "part.c").write_text(f"void *malloc(); void *{name}() {{ return malloc(8); }}")
        output_of(f"gcc -w -g -gsplit-dwarf -shared -fPIC part.c -o lib{name}.so".split(), folder)
    for needed in folder.glob("*.dwo"):
        needed.unlink()
    calls = "".join(f"void *{name}(); {name}();" for name in names)
    flags = [folder / f"lib{name}.so" for name in names]
    profile = build(folder, f"int main(void) {{ {calls} }}", "preload", flags=flags).profile()
    (warning,) = [text for text in profile.report()["warnings"] if "libpart" in text]
    assert re.search(r"\(likewise (libpart\d.so(, )?){3} and 2 more\)$", warning)


def test_paths_of_holders_keep_the_root_that_tells_them_apart(folder):
    source = """struct innermost_part_with_a_long_name { char *the_bytes_that_it_holds; };
        struct middle_part_with_a_long_name { struct innermost_part_with_a_long_name *inner; };
        struct outer_part_with_a_long_name { struct middle_part_with_a_long_name *middle; };
        struct outer_part_with_a_long_name *north, *south;
        FRAME struct outer_part_with_a_long_name *make(void) {
            struct outer_part_with_a_long_name *outer = malloc(sizeof *outer);
            struct middle_part_with_a_long_name *middle = malloc(sizeof *middle);
            struct innermost_part_with_a_long_name *inner = malloc(sizeof *inner);
            outer->middle = middle, middle->inner = inner;
            inner->the_bytes_that_it_holds = malloc(90000);
            return outer;
        }
        int main(void) { north = make(), south = make(); }"""
    report = build(folder, source).profile(env={"ZPROF_HEAP": "1"}).view("--heap")
    for root in ("north", "south"):
        assert re.search(rf"{root} -> … -> .*char\n", report), report
