"""Time and memory of whole processes, each as a ratio to a peer in the same run.

Name some of the benchmarks to run only those: python benchmarks/speed.py startup batch
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).parent
SAMPLE = HERE.parent / "samples" / "sample.json"
CLI = Path(sys.executable).with_name("softmax-cli")
PYTHON = sys.executable
ONE_LINER = (
    "import numpy as np, scipy.special as s; print(s.softmax(np.array([.8, .2, 0]) @ "
    "np.array([[.1, .4, -.3], [.6, -.9, .2], [-.2, .5, .7]]) + [2, 1.5, .9]))"
)
CHECK = [CLI, "check", SAMPLE, "--answer", "0.383 0.361 0.257"]
# An installed program has its bytecode, so the first run must be allowed to write it.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ.pop("PYTHONUNBUFFERED", None)


def run(command, stdin=os.devnull):
    """Seconds and peak MiB. This process stays small, since a child's peak starts from it."""
    with Path(stdin).open("rb") as source:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdin=source, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in (0, 1):
        sys.exit(f"failed: {command}")
    return seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def compare(what, ours, peer, target, rounds, stdin=os.devnull):
    """The two take turns, so that a busy moment slows both."""
    pairs = [(run(ours, stdin), run(peer, stdin)) for _ in range(rounds + 1)][1:]
    ratio = statistics.median(a[0] / b[0] for a, b in pairs)
    sides = [
        f"{statistics.median(t for t, _ in side):.2f} s, {max(m for _, m in side):.0f} MiB"
        for side in zip(*pairs, strict=True)
    ]
    print(f"{what}: {ratio:.2f} (target {target}); {sides[0]} against {sides[1]}", flush=True)


def write_inputs(kind, folder):
    subprocess.run([PYTHON, HERE / "inputs.py", kind, folder], check=True)


def startup(_):
    explain, peer = [CLI, "explain", SAMPLE], [PYTHON, "-c", ONE_LINER]
    compare("explain / SciPy one-liner", explain, peer, 0.65, 30)
    compare("explain --json / SciPy one-liner", [*explain, "--json"], peer, 0.55, 30)
    compare("check / explain", CHECK, explain, 1.5, 30)
    compare("explain as a web page / its tables", [*explain, "--format", "html"], explain, 1.5, 30)


def exact(_):
    step = [CLI, "explain", SAMPLE.with_name("two-layers.json")]
    compare("an exact two-layer step / a plain one", [*step, "--exact"], step, 10, 10)
    step += ["--activation", "relu"]
    compare("the same with a ReLU", [*step, "--exact"], step, 10, 10)


def formula(folder):
    write_inputs("logits", folder)
    plain = [CLI, "explain", folder / "z.npy"]
    ours = [*plain, "--let", "lse = ln(sum(exp(z)))"]
    compare("log-sum-exp of 50,000 logits near 1,000 / explain of them", ours, plain, 2, 10)


def batch(folder):
    write_inputs("rows", folder)
    layer = folder / "layer.json"
    ours, peer = [CLI, "batch", layer], [PYTHON, HERE / "peers" / "rows.py", layer]
    compare("batch of 100,000 / SciPy script", ours, peer, 0.35, 5, folder / "rows.jsonl")
    rows = folder / "rows.csv"
    compare("batch of a CSV / SciPy script", [*ours, "--rows", rows], [*peer, rows], 1, 3)
    print(f"batch of 1,000,000: {run(ours, folder / 'more-rows.jsonl')[1]:.0f} MiB (target 80)")


def grade(folder):
    write_inputs("sheets", folder)
    small, large = ([CLI, "grade", SAMPLE, folder / f"{size}.csv"] for size in (200, 2000))
    compare("grade of 200 / check", small, CHECK, 5, 10)
    compare("grade of 2,000 / grade of 200", large, small, 10, 3)
    pages = [*small, "--feedback", folder / "pages"]
    compare(
        "200 web pages of feedback / Markdown", [*pages, "--feedback-format", "html"], pages, 2, 5
    )


def steps(folder):
    write_inputs("steps", folder)
    problem = SAMPLE.with_name("two-layers.json")
    ours = [CLI, "grade", problem, folder / "200.csv"]
    compare("grade of 200 two-layer steps / explain", ours, [CLI, "explain", problem], 10, 3)
    _, memory = run([CLI, "check", folder / "large.json", "--answer", "new_loss=7.77"])
    print(f"check of a wrong new_loss, for 40 samples and 30-40-30: {memory:.0f} MiB (target 150)")


def homework(folder):
    write_inputs("homework", folder)
    ours = [CLI, "grade", folder / "homework.json", folder / "answers.csv", "--student", "email"]
    ours += ["--roster", folder / "roster.csv"]
    explain, pages = [CLI, "explain", SAMPLE], ["--json", "--feedback", folder / "pages"]
    compare("homework of 200 × 3 with own numbers / explain", ours, explain, 60, 3)
    compare("the same, with JSON and feedback pages", [*ours, *pages], explain, 60, 3)


def large_class(folder):
    """Against an earlier release, if SOFTMAX_CLI_BEFORE names its command."""
    write_inputs("large_class", folder)
    words = ["grade", folder / "homework.json", folder / "answers.csv", "--student", "email"]
    words += ["--roster", folder / "roster.csv"]
    if before := os.environ.get("SOFTMAX_CLI_BEFORE"):
        compare("homework of 1,000 × 3 / the same before", [CLI, *words], [before, *words], 0.65, 2)
    else:
        compare("homework of 1,000 × 3 / explain", [CLI, *words], [CLI, "explain", SAMPLE], 300, 2)
    pages = ["--json", "--feedback", folder / "pages", "--feedback-format", "html"]
    seconds, memory = run([CLI, *words, *pages])
    print(f"the same, with JSON and web pages: {seconds:.0f} s, {memory:.0f} MiB (target 150)")


def reading(folder):
    write_inputs("long_text", folder)
    for name in ("w.csv", "w.json", "w.txt"):
        files = [folder / "h.npy", folder / name]
        ours = [CLI, "explain", "--hidden", files[0], "--w2", files[1]]
        peer = [PYTHON, HERE / "peers" / "long_text.py", *files]
        compare(f"explain of 512,000 weights in {name} / SciPy script", ours, peer, 1, 10)


def large_layer(folder):
    write_inputs("large_layer", folder)
    h, weight, bias = (folder / f"{name}.npy" for name in ("h", "weight", "bias"))
    ours = [CLI, "explain", "--hidden", h, "--w2", weight, "--b2", bias, "--layout", "CxH"]
    peer = [PYTHON, HERE / "peers" / "large_layer.py", h, weight, bias]
    compare("explain of 50,257 × 768 / SciPy script", ours, peer, 1, 10)
    got = json.loads(subprocess.check_output([*ours, "--json"]))["probabilities"]
    wanted = json.loads(subprocess.check_output([*peer, "--all"]))
    gap = max(abs(a - b) for a, b in zip(got, wanted, strict=True))
    print(f"largest difference in a probability: {gap:.0e} (target 1e-9)")


def attention(folder):
    write_inputs("attention", folder)
    q, k, v = (folder / f"{name}.npy" for name in "qkv")
    ours = [CLI, "explain", "--q", q, "--k", k, "--v", v, "--mask", "causal"]
    peer = [PYTHON, HERE / "peers" / "attention.py", q, k, v]
    compare("explain of 1,024 tokens × 64 / SciPy script", ours, peer, 1, 10)


if __name__ == "__main__":
    for_a_class = (grade, steps, homework, large_class)
    large = (reading, large_layer, attention)
    for benchmark in (startup, exact, formula, batch, *for_a_class, *large):
        if benchmark.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as scratch:
                benchmark(Path(scratch))
