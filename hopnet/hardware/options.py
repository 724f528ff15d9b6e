"""The choices behind a board, checked."""

from dataclasses import dataclass, fields
from typing import Any

from hopnet.hardware.catalog import opamp_keys
from hopnet.hardware.devices import OpAmp
from hopnet.hardware.supply import Supply


@dataclass(frozen=True)
class Options:
    """What a board was designed with, each as `hopnet.design` takes it. None leaves a choice to the sizing."""

    gain: float
    tau: float
    topology: str
    sigmoid: str
    activation: str
    opamp: OpAmp
    supply: Supply
    series: str
    two_resistors: bool
    max_ohms: float
    temperature: float
    impedance: float | None
    scale: float | None
    ideal: bool
    max_u0: float

    def arguments(self) -> dict[str, Any]:
        """The arguments of `hopnet.design` that give this board again."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def keys(self) -> dict[str, Any]:
        """The same as plain data, for a design file."""
        plain = self.arguments() | {"opamp": opamp_keys(self.opamp), "supply": str(self.supply)}
        return {key: value for key, value in plain.items() if value is not None and key != "max_u0"}

    def __str__(self) -> str:
        real = f"{self.opamp.name} on {self.supply}, {self.sigmoid} sigmoid, {self.series} values"
        return f"{self.topology}, {'ideal parts' if self.ideal else real}"
