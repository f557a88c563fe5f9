"""The command that repeats a result, written so that sh, cmd and PowerShell all read it alike."""

import json
import re
import shlex
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote

from microdash.recipe import Recipe
from microdash.studies.framework.options import as_arguments

ESCAPED = "--escaped"
# What one of those shells acts on even inside double quotes.
_UNSAFE = re.compile(r"""[\x00-\x1f\x7f"$`\\%!“”„]""")
_PLACEHOLDERS = {"--samples": "SAMPLES", "--gene-table": "GENES", "--new": "NEW_MATRIX"}
_PLACEHOLDERS |= {"--new-samples": "NEW_SAMPLES", "--new-gene-table": "NEW_GENES"}


def command_line(arguments: Iterable[str]) -> str:
    """No quoting suits all shells, so an unsafe character becomes ~ and its code, which `unescaped` reads back."""
    words = list(arguments)
    if any(map(_UNSAFE.search, words)):
        words = [re.sub(f"~|{_UNSAFE.pattern}", _code, word) for word in words] + [ESCAPED]
    return " ".join(word if re.fullmatch(r"[\w./=:+-]+", word) else f'"{word}"' for word in words)


def _code(found: re.Match[str]) -> str:
    return "".join(f"~{byte:02X}" for byte in found[0].encode())


def unescaped(words: list[str]) -> list[str]:
    return [unquote(word.replace("~", "%")) for word in words[:-1]] if words[-1:] == [ESCAPED] else words


def data_arguments(facts: dict[str, Any]) -> list[str]:
    """The files and the setup that a result's facts about its data name."""
    return [*(facts["arguments"] or ["MATRIX"]), *setup_arguments(facts["setup"] | {"label": facts["label"]})]


def setup_arguments(setup: dict[str, Any]) -> list[str]:
    """Flags that give exactly this setup, from its JSON."""
    label, rest = setup.get("label", ""), dict(setup.get("relabel", {}))
    merges = rest.pop(label) if label in rest and not any("=" in old for old in rest[label]) else {}
    words = ["--exact", *(f"--batch={column}" for column in setup.get("batches") or ())]
    words += [f"--patient={setup['groups']}"] if setup.get("groups") else []
    words += [f"--exclude={sample}" for sample in setup.get("exclude", ())]
    words += [f"--merge={old}={new}" if new else f"--drop={old}" for old, new in merges.items()]
    if horizon := setup.get("horizon"):
        words += [
            f"--{flag}={horizon[name]}" for flag, name in (("time", "time"), ("event", "event"), ("horizon", "at"))
        ]
    if (recipe := setup.get("recipe")) is not None:
        words += dict.fromkeys([f"--scale={recipe.get('scale', 'logs')}", *as_arguments(Recipe(**recipe))])
    unusual = {name: value for name, value in (("together", setup.get("together")), ("relabel", rest)) if value}
    return words + [f"--setup={json.dumps(unusual, ensure_ascii=False)}"] * bool(unusual)


def without_files(command: str) -> str:
    """With a placeholder for each name of a file."""
    words = unescaped(shlex.split(command))
    start, kept = 3 if words[1] in ("simulate", "predict") else 2, []
    for word in words[start:]:
        flag = word.partition("=")[0]
        kept.append(f"{flag}={_PLACEHOLDERS[flag]}" if flag in _PLACEHOLDERS else word if word[:1] == "-" else "MATRIX")
    once = [word for word, before in zip(kept, ["", *kept], strict=False) if word != before or "MATRIX" not in word]
    return command_line([*words[:start], *once])
