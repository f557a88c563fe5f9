"""How a run looks until it has a result."""

from typing import Any

from dash import html

from microdash.errors import counted, duration
from microdash.studies.framework.warm_up import is_compiled
from microdash.web import controls
from microdash.web.rendering import alert, card, lead, row
from microdash.web.titles import title_of
from microdash.web.visit import Visit
from microdash.workspace.queue import TRACKS
from microdash.workspace.runs import Status

GOES_ON = "You can close this tab. The work goes on, and this address will show the result."
COMPILING = "microdash is compiling its numerical code, which takes about a minute and happens only once."


def is_compiling(visit: Visit) -> bool:
    return not is_compiled() and not visit.workspace.queue.read("ready quick") and not troubles(visit)


def troubles(visit: Visit) -> list[Any]:
    """Of workers that do not become ready."""
    found = filter(None, (visit.workspace.queue.read(f"trouble {track}") for track in TRACKS))
    return [alert("Runs cannot start", trouble) for trouble in dict.fromkeys(found)]


def waiting_for(visit: Visit, run: str) -> str:
    workspace = visit.workspace
    if is_compiling(visit):
        return COMPILING
    line = next((own for track in TRACKS if run in (own := workspace.queue.line(track))), [run])
    ahead = [
        other for id in line[: line.index(run)] if workspace.runs.is_wanted(id) and (other := workspace.runs.find(id))
    ]
    if not ahead:
        return "Starting."
    more = f", and {counted(len(ahead) - 1, 'more run')}" * (len(ahead) > 1)
    return (
        f"Waiting behind {title_of(workspace, ahead[0])} "
        f"({state_text(workspace.runs.status(ahead[0].id)).lower()}){more}."
    )


def how_far(visit: Visit, run: str, status: Status) -> str:
    """Of a run that is queued or running."""
    return state_text(status) if status.state == "running" else waiting_for(visit, run)


def state_text(status: Status) -> str:
    if status.state != "running":
        return status.state.capitalize()
    left = f", {duration(status.seconds_left)} left" if status.seconds_left else ""
    return f"Running: {status.progress:.0%}{left}"


def bar(status: Status) -> Any:
    return html.Progress(
        max="1", value=f"{status.progress:.3f}" if status.progress else None, **controls.marks(aria_label="Progress")
    )


def unfinished(visit: Visit, run: str, status: Status, doing: str) -> list[Any]:
    if status.is_open:
        visit.refresh_after = 0.5 if (status.seconds_left or 0) > 3 else 0.06
        about, cancel = html.P(GOES_ON, className="caption"), controls.button("Cancel", "cancel", run)
        return [lead(f"{doing}…"), card(how_far(visit, run, status), bar(status), about, tools=[cancel])]
    again = row(controls.button("Try again", "retry", run))
    if status.state == "cancelled":
        return [lead("This run was cancelled."), again]
    return [alert("That did not work", status.message, again)]
