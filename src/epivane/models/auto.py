"""The default model."""

from dataclasses import dataclass

from epivane.models.pretrained.model import Pretrained


@dataclass(frozen=True, kw_only=True)
class Auto(Pretrained):
    """The default: the pretrained network."""

    name = "auto"
