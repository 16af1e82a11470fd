"""How prompts grow, and how much of each a cache could reuse."""

from pathlib import Path

from tests.benchmarks.rig import clean_bench, full_length_speeches, run
from tests.support.bench import QUESTION


def _prompts(*command, context=""):
    with clean_bench() as bench:
        full_length_speeches(bench)
        bench.script("rebuttal/.*/critic", text="[SHIFTED]\n" + "So it never converges. " * 37)
        if context:
            Path("values.md").write_text(context)
        run(*command)
        return [request.prompt for request in bench.provider.requests]


def growth():
    sizes = {n: len("".join(_prompts("debate", QUESTION, "--rounds", n))) for n in (2, 3, 30)}
    line = sizes[3] + 27 * (sizes[3] - sizes[2])
    detail = f"{sizes[30] / sizes[3]:.1f}× the prompts of 3 rounds"
    title = "Prompts of 30 rounds, against a straight line through 2 and 3"
    yield title, sizes[30] / line, "×", 1.01, detail


def _common(one, other):
    unlike = (n for n, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1])
    return next(unlike, min(len(one), len(other)))


def reuse():
    def share(*command, **options):
        prompts = _prompts(*command, QUESTION, **options)
        shared = (
            max((_common(prompt, other) for other in prompts[:n]), default=0)
            for n, prompt in enumerate(prompts)
        )
        return 100 * sum(shared) / len("".join(prompts))

    for name in ("debate", "council"):
        detail = f"{share(name, context='We stay small. ' * 600):.0f}% with 9 kB of context"
        yield (
            f"Share of a {name}'s prompts that begins an earlier one",
            share(name),
            "%",
            None,
            detail,
        )
