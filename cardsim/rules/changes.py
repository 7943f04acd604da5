"""Any rules, written as changes to a preset."""

import json
from typing import Any

from cardsim.rules.loading import PRESETS, load_rules
from cardsim.rules.model import Rules


def changes_to_a_preset(rules: Rules) -> tuple[str, list[str]]:
    """The nearest preset, and each change to it as `--rule` takes it."""
    wanted = rules.model_dump()

    def changed(preset: str) -> list[str]:
        return [
            key for key, value in load_rules(preset).model_dump().items() if wanted[key] != value
        ]

    preset = rules.name if rules.name in PRESETS else min(PRESETS, key=lambda p: len(changed(p)))
    brief, changes = rules.model_dump(exclude_defaults=True), []
    for option in changed(preset):
        value = brief.get(option, wanted[option])
        is_word = isinstance(value, str) and value[0].isalnum()
        changes.append(f"{option}={value if is_word else _as_toml(value)}")
    return preset, changes


def _as_toml(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{{','.join(f'{key}={_as_toml(item)}' for key, item in value.items())}}}"
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_as_toml, value))}]"
    return "none" if value is None else json.dumps(value, ensure_ascii=False)
