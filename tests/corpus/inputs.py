"""Made-up data for the programs to work on. It is the same on every machine."""

import functools
import inspect
import json
import math
import random
import struct
import wave
from pathlib import Path
from typing import Callable

from harness import output_of

from .cache import cached

WORDS = "order cache index shard route queue retry lease token batch frame spill merge".split()


def made_once(write: Callable[[Path, int], None]) -> Callable[[int], Path]:
    """Turns a function that writes an input of some size into one that returns its path."""

    @functools.wraps(write)
    def path_of(size: int) -> Path:
        name, recipe = write.__name__, (inspect.getsource(write), inspect.getsource(sentence))
        return cached(name, (recipe, size), lambda folder: write(folder / name, size)) / name

    return path_of


def sentence(chance: random.Random) -> str:
    return " ".join(f"{chance.choice(WORDS)}{chance.randrange(100)}" for _ in range(8))


@made_once
def text(path: Path, lines: int) -> None:
    chance = random.Random(1)
    path.write_text("".join(f"{sentence(chance)}\n" for _ in range(lines)))


@made_once
def orders_json(path: Path, count: int) -> None:
    chance = random.Random(1)
    orders = [
        {"id": number, "kind": chance.choice(WORDS), "note": sentence(chance), "lines": [1, 2, 3]}
        for number in range(count)
    ]
    path.write_text(json.dumps(orders))


@made_once
def services_yaml(path: Path, count: int) -> None:
    chance = random.Random(1)
    with path.open("w") as file:
        for number in range(count):
            file.write(f"- name: service-{number}\n  about: {sentence(chance)}\n")
            file.write(f"  ports: [{8000 + number}, 443]\n  limits: {{cores: 2, restart: true}}\n")


@made_once
def video(path: Path, frames: int) -> None:
    """A noisy pattern that drifts sideways, in the YUV4MPEG2 format."""
    width, height, chance = 352, 288, random.Random(1)
    rows = [
        bytes((x * y // 64 + chance.randrange(16)) % 256 for x in range(width + 2 * frames))
        for y in range(height * 3 // 2)
    ]
    with path.open("wb") as file:
        file.write(f"YUV4MPEG2 W{width} H{height} F25:1 Ip C420jpeg\n".encode())
        for shift in range(0, 2 * frames, 2):
            file.write(b"FRAME\n" + b"".join(row[shift : shift + width] for row in rows))


@made_once
def audio(path: Path, seconds: int) -> None:
    rate, chance = 44100, random.Random(1)
    levels = [int(9000 * math.sin(step / 31)) + chance.randrange(200) for step in range(2 * rate)]
    with wave.open(str(path), "wb") as file:
        file.setparams((2, 2, rate, 0, "NONE", ""))
        file.writeframes(struct.pack(f"<{len(levels)}h", *levels) * seconds)


@made_once
def repository(path: Path, commits: int) -> None:
    chance, stream = random.Random(1), []
    files = [[sentence(chance) for _ in range(400)] for _ in range(10)]
    for number in range(commits):
        lines = files[number % len(files)]
        for _ in range(20):
            lines[chance.randrange(len(lines))] = sentence(chance)
        contents = "\n".join(lines)
        stream.append(
            f"commit refs/heads/main\ncommitter corpus <> {number} +0000\ndata 4\nedit\n"
            f"M 644 inline file{number % len(files)}\ndata {len(contents)}\n{contents}\n"
        )
    output_of(["git", "init", "--bare", "--initial-branch=main", path])
    output_of(["git", "fast-import"], path, input="".join(stream))


@made_once
def site(path: Path, pages: int) -> None:
    """A web site's sources, for Hugo."""
    chance = random.Random(1)
    for folder in ("content", "layouts/_default"):
        (path / folder).mkdir(parents=True)
    (path / "config.toml").write_text("disableKinds = ['taxonomy', 'term', 'RSS', 'sitemap']\n")
    (path / "layouts/_default/single.html").write_text("<h1>{{ .Title }}</h1>{{ .Content }}")
    (path / "layouts/_default/list.html").write_text("{{ range .Pages }}{{ .Title }}{{ end }}")
    for number in range(pages):
        items = "".join(f"- *{sentence(chance)}*\n" for _ in range(100))
        code = "```c\n" + "int main(void) { return 0; }\n" * 10 + "```\n"
        (path / f"content/{number}.md").write_text(f"---\ntitle: p{number}\n---\n{items}\n{code}")


@made_once
def notes_yaml(path: Path, count: int) -> None:
    chance = random.Random(1)
    notes = (f"- title: {sentence(chance)}\n  text: {sentence(chance)}\n" for _ in range(count))
    path.write_text("".join(notes))


@made_once
def mesh(path: Path, side: int) -> None:
    """A square of triangles, in Wavefront's format."""
    points = [f"v {x} {y} 0\n" for y in range(side) for x in range(side)]
    faces = [f"f {at} {at + 1} {at + side}\n" for at in range(1, side * (side - 1))]
    path.write_text("".join(points + faces))


@made_once
def build_ninja(path: Path, count: int) -> None:
    chance, lines = random.Random(1), ["rule compile", "  command = cc -c $in -o $out"]
    for number in range(count):
        stem, header = f"{chance.choice(WORDS)}/file{number}", chance.choice(WORDS)
        lines.append(f"build objects/{stem}.o: compile sources/{stem}.c | include/shop/{header}.h")
    path.write_text("\n".join(lines) + "\n")
