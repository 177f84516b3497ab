"""`epivane demo`."""

from pathlib import Path

from epivane.cli.console import out as terminal
from epivane.cli.forecast import BulletinOptions, forecast
from epivane.cli.options import Out

EXAMPLE = Path(__file__).parent / "example" / "taiwan-dengue.csv"
_CREDIT = "Data: Taiwan Centers for Disease Control (CC0). The model was not trained on it."


def demo(*, out: Out = Path("epivane-out/demo")) -> None:
    """Forecast the bundled example: dengue in Taiwan, during the 2023 outbreak."""
    about = BulletinOptions(title="Dengue in Taiwan", credit=_CREDIT)
    forecast([str(EXAMPLE)], out=out, bulletin=about)
    terminal.print("Next, your own data: epivane forecast FILE", style="dim")
