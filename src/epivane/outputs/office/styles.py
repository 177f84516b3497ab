"""The look of Word and Excel files. In Word it is all in named styles, for an office to change."""

from typing import TYPE_CHECKING, Any

from epivane.outputs.kit.chart import ALERT_FILL, INK, MUTED, RULE, WATCH_FILL

if TYPE_CHECKING:
    from docx.document import Document

WASH = "#f5f7f9"
MARKS = {"alert": ("#ffffff", ALERT_FILL), "watch": (INK, WATCH_FILL)}
"""The colours of a marked cell's text and ground."""

FONT = "Arial"
GRID, FRAME = "Bulletin Table", "Bulletin Layout"

# Each paragraph style's size, weight, colour, and space before and after, in points.
_PARAGRAPHS = {
    "Normal": (10, False, INK, 0, 6),
    "Title": (20, True, INK, 0, 2),
    "Subtitle": (11, False, MUTED, 0, 10),
    "Headline": (15, True, INK, 4, 6),
    "Heading 1": (14, True, INK, 20, 6),
    "Heading 2": (11, True, INK, 12, 4),
    "Heading 3": (10, True, INK, 10, 4),
    "List Bullet": (10, False, INK, 0, 3),
    "Caution": (9.5, False, ALERT_FILL, 4, 4),
    "Caption": (8, False, MUTED, 3, 10),
    "Figure": (8, False, MUTED, 6, 0),
    "Key Figure": (16, True, INK, 0, 0),
    "Label": (8.5, False, MUTED, 1, 3),
    "Fact": (9.5, False, INK, 0, 1),
    "Table Heading": (7.5, True, INK, 0, 0),
    "Table Text": (8, False, INK, 0, 0),
    "Table Aside": (7, False, MUTED, 0, 0),
    "Header": (8, False, MUTED, 0, 0),
    "Footer": (8, False, MUTED, 0, 0),
}
_TABLE = """<w:style {namespace} w:type="table" w:customStyle="1" w:styleId="{id}">
<w:name w:val="{name}"/><w:basedOn w:val="TableNormal"/><w:tblPr><w:tblBorders>{borders}
</w:tblBorders><w:tblCellMar><w:top w:w="35" w:type="dxa"/><w:left w:w="{left}" w:type="dxa"/>
<w:bottom w:w="35" w:type="dxa"/><w:right w:w="50" w:type="dxa"/></w:tblCellMar></w:tblPr>
{first_row}</w:style>"""


def set_styles(document: "Document", locale: str) -> None:
    """In place of python-docx's own, with the language that Word checks the spelling in."""
    from docx.enum.style import WD_STYLE_TYPE
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls, qn
    from docx.shared import Pt, RGBColor

    styles: Any = document.styles
    styles.element.xpath("w:docDefaults//w:lang")[0].set(qn("w:val"), _language_tag(locale))
    for name, (size, bold, colour, before, after) in _PARAGRAPHS.items():
        if name not in styles:
            styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
        # The template's theme fonts, rules and linked styles would override what is set here.
        for element in styles[name].element.xpath("w:rPr | w:link | w:pPr/w:pBdr"):
            element.getparent().remove(element)
        font, spacing = styles[name].font, styles[name].paragraph_format
        font.name, font.size, font.bold = FONT, Pt(size), bold
        font.color.rgb = RGBColor.from_string(colour[1:])
        spacing.space_before, spacing.space_after = Pt(before), Pt(after)
        spacing.line_spacing = 1.1 if size == 10 else 1
    rule = f'w:val="single" w:sz="4" w:color="{RULE[1:]}"'
    shaded = f'<w:tcPr><w:shd w:val="clear" w:fill="{WASH[1:]}"/></w:tcPr>'
    grid = {
        "borders": f"<w:bottom {rule}/><w:insideH {rule}/>",
        "first_row": f'<w:tblStylePr w:type="firstRow">{shaded}</w:tblStylePr>',
        "left": 50,
    }
    for name, details in {GRID: grid, FRAME: {"borders": "", "first_row": "", "left": 0}}.items():
        xml = _TABLE.format(namespace=nsdecls("w"), id=name.replace(" ", ""), name=name, **details)
        styles.element.append(parse_xml(xml))


def size_of(style: str) -> float:
    return _PARAGRAPHS[style][0]


def _language_tag(locale: str) -> str:
    """Word needs a country too: `es` becomes es-ES."""
    from babel import Locale
    from babel.core import get_global

    known = Locale.parse(locale)
    likeliest = str(get_global("likely_subtags").get(known.language, "")).rpartition("_")[2]
    return "-".join(filter(None, [known.language, known.territory or likeliest]))
