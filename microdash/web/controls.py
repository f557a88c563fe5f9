"""Controls write their value into the URL; buttons name an action. assets/navigation.js does the rest."""

from collections.abc import Collection, Mapping, Sequence
from itertools import groupby
from typing import Any, Literal

import dash_mantine_components as dmc
from dash import html

from microdash.settings import Settings
from microdash.studies.framework.options import Choice, Option, options

# What a change does: nothing until a button is pressed; redraw the body, the page or another data set's; or save.
Effect = Literal["draft", "body", "page", "context", "save"]
Menu = Sequence[Choice | str]


def marks(**attributes: str) -> dict[str, Any]:
    """HTML's data- and aria- attributes."""
    return {name.replace("_", "-"): value for name, value in attributes.items()}


def _id(name: str, effect: Effect) -> dict[str, str]:
    return {"parameter": name, "effect": effect}


def _menu(choices: Menu) -> list[dict[str, Any]]:
    listed = [Choice(choice, choice) if isinstance(choice, str) else choice for choice in choices]
    groups = list(dict.fromkeys(choice.group for choice in listed))
    menu: list[dict[str, Any]] = []
    for group, members in groupby(sorted(listed, key=lambda c: groups.index(c.group)), lambda c: c.group):
        items = [{"value": c.value, "label": c.title, "help": c.help} for c in members]
        menu += [{"group": group, "items": items}] if group else items
    return menu


def select(name: str, label: str, choices: Menu, value: str | Sequence[str] | None, effect: Effect, **more: Any) -> Any:
    """A list as the value allows several."""
    shared = {"id": _id(name, effect), "label": label, "data": _menu(choices), "size": "xs", "maxDropdownHeight": 380}
    shared |= {
        "renderOption": {"function": "optionWithHelp"},
        "comboboxProps": {"width": 300, "position": "bottom-start", "keepMounted": False},
    }
    if value is None or isinstance(value, str):
        return dmc.Select(
            value=value, **{"allowDeselect": False, "clearButtonProps": {"aria-label": "Clear"}} | shared | more
        )
    return dmc.MultiSelect(value=list(value), **{"searchable": len(choices) > 25, "limit": 200} | shared | more)


def text(name: str, label: str, value: str, effect: Effect, **more: Any) -> Any:
    return dmc.TextInput(id=_id(name, effect), label=label, value=value, size="xs", **more)


def slider(name: str, label: str, value: int, low: int, high: int) -> Any:
    marks = [{"value": mark, "label": str(mark)} for mark in sorted({low, high, *range(50, high - 20, 50)})]
    control = dmc.Slider(
        id=_id(name, "body"),
        value=value,
        min=low,
        max=high,
        marks=marks,
        size="sm",
        updatemode="drag",
        thumbLabel=label,
        labelAlwaysOn=True,
    )
    return html.Div([html.Div(label, className="label"), control], className="slider")


def button(label: str, action: str, target: str = "", primary: bool = False, **attributes: Any) -> Any:
    attributes |= marks(data_action=action, data_target=target)
    return html.Button(label, className="button primary" if primary else "button", **attributes)


def link(label: Any, href: str, kind: str = "", **attributes: Any) -> Any:
    return html.A(label, href=href, className=kind, **attributes)


def form(
    settings: type[Settings],
    values: Mapping[str, Any],
    choices: Mapping[str, Menu] | None = None,
    leave_out: Collection[str] = (),
    effects: Mapping[str, Effect] | None = None,
) -> list[Any]:
    """A control for each setting. The rare ones are folded away, unless they are in force."""
    usual: list[Any] = []
    rare: list[Any] = []
    for option in options(settings):
        if option.name not in leave_out:
            listed = (choices or {}).get(option.name, option.choices)
            value = values.get(option.name, option.default)
            control = _control(option, value, listed, (effects or {}).get(option.name, "draft"))
            (rare if option.rare and _items(value) == _items(option.default) else usual).append(control)
    return usual + ([html.Details([html.Summary("More settings"), html.Div(rare, className="fields")])] if rare else [])


def as_shown(value: Any) -> str:
    if isinstance(value, float):
        return "0.333" if value == 1 / 3 else f"{value:.12g}"
    return "" if value is None else str(value)


def _items(value: Any) -> list[str]:
    return [as_shown(item) for item in value] or [""] if isinstance(value, list | tuple) else [as_shown(value)]


def _control(option: Option, value: Any, choices: Menu, effect: Effect) -> Any:
    name, title, about, items = option.name, option.title, {"description": option.help or None}, _items(value)
    if option.flag:
        return select(name, title, [Choice("True", "Yes"), Choice("False", "No")], items[0], effect, **about)
    if choices and option.several:
        return select(name, title, choices, list(filter(None, items)), effect, **about)
    if choices:
        optional = {"clearable": True, "placeholder": "Default"} if option.default is None else {}
        return select(name, title, choices, items[0] or None, effect, **about, **optional)
    if option.several and option.names:
        return dmc.Textarea(
            id=_id(name, effect),
            label=title,
            value="\n".join(items),
            size="xs",
            placeholder="One on each line",
            **about,
        )
    return text(name, title, ", ".join(items), effect, **about)
