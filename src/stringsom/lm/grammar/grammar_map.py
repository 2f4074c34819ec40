"""A map whose units can be read as rules of grammar."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

from stringsom.maps.vectors import VectorMap
from stringsom.storage.model_file import State, checked_type


class Description(NamedTuple):
    """What a unit stands for: in brief, in words, with the values that it has, and by example.

    An example puts together the commonest word of each class; the text may never have had it.
    """

    label: str = ""
    text: str = ""
    detail: str = ""
    examples: tuple[str, ...] = ()


class Rule(NamedTuple):
    """A unit, its share of the training data, and its description."""

    unit: int
    share: float
    label: str
    text: str
    detail: str
    examples: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class GrammarMap(VectorMap):
    """A map with a description of each unit."""

    descriptions: list[Description]

    @classmethod
    def describing(cls, trained: VectorMap, descriptions: Iterable[Description]) -> Self:
        """Describe a trained map. Units that won nothing stay blank."""
        pairs = zip(descriptions, trained.hits, strict=True)
        kept = [description if hits else Description() for description, hits in pairs]
        return cls(trained.grid, trained.weights, trained.hits, kept)

    def rules(self) -> list[Rule]:
        """The rule of each unit, in the order of the units."""
        shares = (self.hits / (self.hits.sum() or 1)).tolist()
        return [
            Rule(unit, shares[unit], *described) for unit, described in enumerate(self.descriptions)
        ]

    def top_rules(self, count: int | None = None) -> list[Rule]:
        """The commonest rules. Units that say the same count together, under the largest one."""
        alike = defaultdict(list)
        for rule in sorted(self.rules(), key=lambda rule: -rule.share):
            if rule.share:
                alike[rule.text].append(rule)
        merged = [rules[0]._replace(share=sum(r.share for r in rules)) for rules in alike.values()]
        return sorted(merged, key=lambda rule: -rule.share)[:count]

    def _state(self) -> State:
        texts = [[*item[:-1], *item.examples] for item in self.descriptions]
        return super()._state() | {"descriptions": texts}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        described = [
            [checked_type(text, str) for text in item] for item in state.pop("descriptions")
        ]
        descriptions = (
            Description(label, text, detail, tuple(examples))
            for label, text, detail, *examples in described
        )
        return cls.describing(VectorMap._from_state(state), descriptions)


def checked_maps(maps: dict[str, GrammarMap]) -> None:
    """Refuse a loaded value unless it is maps by name."""
    for name, found in maps.items():
        checked_type(name, str), checked_type(found, GrammarMap)
