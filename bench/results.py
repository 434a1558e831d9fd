"""A row's samples, how they stand against its limits, and their text and JSON forms."""

import textwrap
from dataclasses import dataclass, field

from measures import Sample
from rows import Limit, Row


def figure_text(figure: float) -> str:
    return (
        f"{figure:,.0f}" if figure >= 100 else f"{figure:.1f}" if figure >= 10 else f"{figure:.2f}"
    )


@dataclass(frozen=True)
class Verdict:
    limit: Limit
    # The best of the entries that the limit names, or None for a limit on the figure itself.
    against: str | None
    # The ratio to that entry, or the figure itself.
    value: float

    @property
    def is_over(self) -> bool:
        return self.limit.factor is not None and self.value > self.limit.factor


@dataclass
class Result:
    group: str
    row: Row
    samples: dict[str, list[Sample]] = field(default_factory=dict)
    missing: dict[str, str] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)

    @property
    def figures(self) -> dict[str, float]:
        return {label: min(s.figure for s in taken) for label, taken in self.samples.items()}

    def check_checksums(self) -> None:
        sums = {(label, s.checksum) for label, taken in self.samples.items() for s in taken}
        if len({checksum for _, checksum in sums}) > 1:
            listing = ", ".join(sorted(f"{label} {checksum}" for label, checksum in sums))
            self.failures["checksums"] = f"they differ: {listing}"

    def verdict(self, limit: Limit) -> Verdict | None:
        """None if the subject, or everything that it is held against, was not measured."""
        figures = self.figures
        others = [label for label in limit.against if label in figures]
        if limit.subject not in figures or (limit.against and not others):
            return None
        if not others:
            return Verdict(limit, None, figures[limit.subject])
        best = min(others, key=figures.__getitem__)
        ratio = figures[limit.subject] / figures[best] if figures[best] else float("inf")
        return Verdict(limit, best, ratio)

    @property
    def verdicts(self) -> list[Verdict]:
        return [verdict for limit in self.row.limits if (verdict := self.verdict(limit))]

    def verdict_text(self, verdict: Verdict) -> str:
        limit = verdict.limit
        if verdict.against:
            value, unit = f"{verdict.value:.2f}x {verdict.against}", "x"
        else:
            value, unit = f"{figure_text(verdict.value)} {self.row.unit}", f" {self.row.unit}"
        text = f"{limit.subject} = {value}"
        if limit.factor is None:
            return text
        return f"{text:<38} limit {f'{limit.factor:g}{unit}':<10} {'OVER' if verdict.is_over else 'ok'}"

    def text(self) -> str:
        figures = ", ".join(
            f"{label}={figure_text(value)}" for label, value in self.figures.items()
        )
        lines = [
            line.replace("=", " ") for line in textwrap.wrap(figures, 96, break_on_hyphens=False)
        ]
        lines += map(self.verdict_text, self.verdicts)
        lines += [f"{label}: missing {what}" for label, what in self.missing.items()]
        lines += [f"{label}: FAILED: {why}" for label, why in self.failures.items()]
        title = f"{self.row.name}: {self.row.about} ({self.row.unit})"
        return title + "\n" + textwrap.indent("\n".join(lines), "    ")

    def json(self) -> dict[str, object]:
        return {
            "group": self.group,
            "name": self.row.name,
            "about": self.row.about,
            "unit": self.row.unit,
            "figures": self.figures,
            "samples": {label: [s.figure for s in taken] for label, taken in self.samples.items()},
            "ratios": [
                {
                    "subject": verdict.limit.subject,
                    "against": verdict.against,
                    "value": round(verdict.value, 3),
                    "limit": verdict.limit.factor,
                    "over": verdict.is_over,
                }
                for verdict in self.verdicts
            ],
            "missing": self.missing,
            "failures": self.failures,
        }
