"""Pages: one offline HTML file from a template, with its styles, scripts and data inside."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from html import escape
from pathlib import Path
from typing import Any

import msgspec
from jinja2 import Environment, FileSystemLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from epivane import __version__
from epivane.core.messages.message import Message, ReaderMessage, Wording
from epivane.outputs.kit.table import Cell
from epivane.outputs.kit.text import encodable, localised, said

_OUTPUTS = Path(__file__).parents[1]


def render_page(template: str, wording: Wording, **context: Any) -> str:
    """Fill a template, named by its path within `outputs`. Messages are worded, and all is escaped.

    A template imports the kit's macros `with context`, which is how they get the wording.
    """
    return "".join(page_pieces(template, wording, **context))


def page_pieces(template: str, wording: Wording, **context: Any) -> Iterator[str]:
    """The same a piece at a time, for a page that is too large to copy about."""
    page = environment().get_template(template)
    signs = {sign: localised(sign, wording) for sign in ",.%"}
    return map(encodable, page.generate(wording=wording, shell=_shell(), signs=signs, **context))


def _shell() -> dict[str, Message]:
    """The words of the parts that every page has. A script fills in what is left in braces."""
    return {
        "no_script": ReaderMessage(
            "page.no_script", "The charts need JavaScript: open this file in a web browser."
        ),
        "made_with": ReaderMessage(
            "page.made_with", "Made with epivane {version}.", version=__version__
        ),
        "contents": ReaderMessage("page.contents", "Contents"),
        "search": ReaderMessage("page.search", "Search"),
        "more": ReaderMessage("page.more", "Show more"),
        "copy": ReaderMessage("page.copy", "Copy table"),
        "copied": ReaderMessage("page.copied", "Copied"),
        "log_scale": ReaderMessage("page.log_scale", "Log scale"),
        "nothing": ReaderMessage("page.nothing", "Nothing found"),
        "partial": ReaderMessage(
            "page.partial", "Showing {shown} of {found}", shown="{shown}", found="{found}"
        ),
    }


@pass_context
def _worded(context: Context, value: Any) -> Any:
    return context["wording"](value) if isinstance(value, Message) else value


@pass_context
def _script_json(context: Context, value: Any) -> Markup:
    """JSON in which no text can close the script element around it. NaN becomes null."""
    encoded = msgspec.json.encode(value, enc_hook=lambda text: said(text, context["wording"]))
    return Markup(encoded.replace(b"<", b"\\u003c"), "utf-8")


def _rendered(rows: Iterable[Sequence[Cell]], classes: Sequence[str]) -> list[Markup]:
    """Each row's cells. A macro would take seconds for a large country's."""
    once = cache(_cell)
    return [Markup("".join(map(once, row, classes))) for row in rows]


def _cell(cell: Cell, classes: str) -> str:
    text = escape(cell.text)
    if cell.link:
        text = f'<a href="{escape(cell.link)}">{text}</a>'
    elif cell.mark:
        text = f"<b{_attribute('class', None if cell.mark is True else cell.mark)}>{text}</b>"
    aside = f" <small>{escape(cell.aside)}</small>" if cell.aside else ""
    attributes = _attribute("class", classes or None) + _attribute("data-key", cell.key)
    return f"<td{attributes}>{text}{aside}</td>"


def _attribute(name: str, value: object) -> str:
    return "" if value is None else f' {name}="{escape(str(value))}"'


def _longest_aside(rows: Iterable[Sequence[Cell]]) -> int:
    """Of the rows' last cells."""
    return max((len(row[-1].aside or "") for row in rows), default=0)


def _asset(name: str) -> Markup:
    """A style sheet or script as it is; as a template, its braces would be read as Jinja."""
    return Markup((_OUTPUTS / name).read_text(encoding="utf-8"))


@cache
def environment() -> Environment:
    jinja = Environment(
        loader=FileSystemLoader(_OUTPUTS),
        autoescape=True,
        # Folding constants takes longer than it saves in a page that is filled once.
        optimized=False,
        finalize=_worded,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.globals |= {"asset": _asset, "version": __version__}
    jinja.filters |= {
        "script_json": _script_json,
        "rendered": _rendered,
        "longest_aside": _longest_aside,
    }
    jinja.tests["text"] = lambda value: isinstance(value, Message | str)
    jinja.tests["a"] = lambda value, kind: type(value).__name__ == kind
    return jinja
