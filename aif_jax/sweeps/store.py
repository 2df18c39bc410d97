"""The zarr store of a sweep. docs/store.md gives its format."""

import dataclasses
import functools
import json
import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pydantic
import zarr
from jaxtyping import Float
from zarr.codecs import BloscCodec, Crc32cCodec

from aif_jax.errors import InputError
from aif_jax.generative.description import Description, Regime
from aif_jax.sweeps import moments
from aif_jax.sweeps.config import Config
from aif_jax.sweeps.designs import Design
from aif_jax.sweeps.errors import SweepError

NAME = "results.zarr"
FORMAT_VERSION = 1

RESERVED = (
    *("cell", "agent", "case", "sample", "position", "statistics", "statistic", "measure"),
    *("regime", "confidence", "unsettled", "agents_done"),
)
"""Names that results use, and so no measure or swept parameter can."""

MISSING, INVALID, UNCLASSIFIED = "missing", "invalid", "unclassified"

_CODECS = (BloscCodec(cname="lz4", clevel=1, shuffle="shuffle"), Crc32cCodec())
_DESIGN_CHUNK = 2**18


class DamagedError(InputError):
    """Part of the store is lost or fails its checksum."""


def check_regime_names(regimes: Sequence[Regime]) -> None:
    taken = {MISSING, INVALID, UNCLASSIFIED}
    for index, regime in enumerate(regimes):
        if regime.name in taken:
            problem = f"the name '{regime.name}' is taken. Choose another."
            raise InputError(problem, ("regimes", index, "name"))
        if index and regimes[index - 1].when is None:
            problem = "it can never apply, because the rule before it has no 'when'."
            raise InputError(problem, ("regimes", index))
        taken.add(regime.name)


class Header(pydantic.BaseModel):
    """The store's attributes. Nested ones are kept as JSON text, which any tool can carry."""

    format_version: int = FORMAT_VERSION
    config: dict[str, Any]
    model: dict[str, Any]
    outline: dict[str, Any]
    """The model's parameters, measures and regimes: all that reading results needs of it."""
    versions: dict[str, str]
    device: str
    dtype: str
    tile: int
    chunk_cells: int
    refinement_round: int = 0
    """The rounds of refinement that have begun, or -1 once no more are needed."""

    def as_attributes(self) -> dict[str, Any]:
        return {key: json.dumps(v) if isinstance(v, dict) else v for key, v in self}

    @pydantic.field_validator("config", "model", "outline", "versions", mode="before")
    @classmethod
    def _parse(cls, value: Any) -> Any:
        return json.loads(value) if isinstance(value, str) else value


@dataclasses.dataclass
class Block:
    """The results of some cells. Whatever is not simulated yet is NaN."""

    cells: slice
    statistics: Float[np.ndarray, "statistic measure cell"]
    by_agent: dict[str, Float[np.ndarray, "cell agent"]]
    damaged: bool = False

    @property
    def agents_done(self) -> np.ndarray:
        return np.nan_to_num(self.statistics[moments.AGENTS, 0]).astype(np.int32)


class Store:
    """A sweep's results, read and written one chunk of cells at a time."""

    def __init__(self, path: Path, mode: str = "r") -> None:
        self.path = path
        try:
            self._group = zarr.open_group(path, mode=mode)  # pyright: ignore[reportArgumentType]
            version = self._group.attrs["format_version"]
            if version == FORMAT_VERSION:
                self.header = Header.model_validate(dict(self._group.attrs))
        except (KeyError, ValueError, FileNotFoundError):
            raise InputError(f"{path} is not an aif-jax store, or is damaged.") from None
        if version != FORMAT_VERSION:
            raise InputError(f"{path} has store format {version}. Upgrade aif-jax to read it.")
        self._identity = path.stat().st_ino
        self.config = Config.model_validate(self.header.config)
        self.outline = Description.model_validate(self.header.outline)
        self.measures = list(self.outline.measures)
        self.agent_measures = self.measures if self.config.store == "agents" else []
        self._array = functools.cache(self._open_array)
        self.cells = self._array("position").shape[0]
        self.chunks = range(-(-self.cells // self.header.chunk_cells))

    @classmethod
    def open(cls, folder: str | Path, mode: str = "r") -> Self:
        """Open the store in a sweep's folder."""
        path = Path(folder) if Path(folder).name == NAME else Path(folder) / NAME
        if not path.is_dir():
            raise InputError(f"{folder} holds no {NAME}. Give the --out folder of a sweep.")
        return cls(path, mode)

    @classmethod
    def create(cls, path: Path, header: Header, design: Design) -> Self:
        """Lay out an empty store."""
        group = zarr.create_group(path, attributes=header.as_attributes())
        add = functools.partial(group.create_array, compressors=_CODECS)
        cells, chunk, measures = len(design), header.chunk_cells, header.outline["measures"]
        for name, values in {"position": design.position, **design.values}.items():
            chunks = (min(cells, _DESIGN_CHUNK),)
            add(name, shape=cells, dtype=values.dtype, chunks=chunks, dimension_names=["cell"])
        for name, labels in (("statistic", moments.STATISTICS), ("measure", measures)):
            array = group.create_array(name, shape=len(labels), dtype=str, dimension_names=[name])
            array[:] = np.array(list(labels))
        add = functools.partial(add, dtype=header.dtype, fill_value=np.nan)
        coordinates: dict[str, Any] = {"coordinates": " ".join(["position", *design.values])}
        lead, agents = (len(moments.STATISTICS), len(measures)), design.config.agents
        dims = ["statistic", "measure", "cell"]
        shapes = {"shape": (*lead, cells), "chunks": (*lead, chunk), "dimension_names": dims}
        add("statistics", **shapes, attributes=coordinates)
        dims = ["cell", "agent"]
        shapes = {"shape": (cells, agents), "chunks": (chunk, agents), "dimension_names": dims}
        for name in measures if design.config.store == "agents" else ():
            about = {"units": measures[name]["unit"], "long_name": measures[name]["about"]}
            add(name, **shapes, attributes=coordinates | about)
        with warnings.catch_warnings(action="ignore"):  # xarray looks for it; the spec lacks it
            zarr.consolidate_metadata(path)
        store = cls(path, "r+")
        store.write_design(design)
        return store

    @property
    def folder(self) -> Path:
        return self.path.parent

    @property
    def is_empty(self) -> bool:
        """Whether no chunk of any result has been written."""
        names = ("statistics", *self.agent_measures)
        return not any((self.path / name / "c").exists() for name in names)

    @functools.cached_property
    def design(self) -> Design:
        def read(name: str) -> np.ndarray:
            count = self._array(name).nchunks
            return self._read(name, slice(None), [str(index) for index in range(count)])

        position, *swept = str(self._array("statistics").attrs["coordinates"]).split()
        return Design(self.config, read(position), {name: read(name) for name in swept})

    def write_design(self, design: Design) -> None:
        for name, values in {"position": design.position, **design.values}.items():
            self._array(name)[:] = values

    def write_header(self, header: Header) -> Self:
        self._group.update_attributes(header.as_attributes())
        return type(self)(self.path, "r+")

    def cells_of(self, chunk: int) -> slice:
        size = self.header.chunk_cells
        return slice(chunk * size, min((chunk + 1) * size, self.cells))

    def is_begun(self, chunk: int) -> bool:
        return (self.path / "statistics/c/0/0" / str(chunk)).exists()

    def blank(self, chunk: int, measures: Iterable[str] | None = None) -> Block:
        """Return a chunk with nothing simulated."""
        cells = self.cells_of(chunk)
        count = cells.stop - cells.start
        nans = functools.partial(np.full, fill_value=np.nan, dtype=self.header.dtype)
        by_agent = {name: nans((count, self.config.agents)) for name in self._kept(measures)}
        statistics = nans((len(moments.STATISTICS), len(self.measures), count))
        return Block(cells, statistics, by_agent)

    def read(self, chunk: int, measures: Iterable[str] | None = None) -> Block:
        """Read a chunk, with single agents' values of `measures`. A damaged one is blank."""
        if not self.is_begun(chunk):
            return self.blank(chunk, measures)
        cells = self.cells_of(chunk)
        try:
            statistics = self._read("statistics", (..., cells), [])
            kept = {name: self._read(name, cells, [f"{chunk}/0"]) for name in self._kept(measures)}
        except DamagedError:
            return dataclasses.replace(self.blank(chunk, measures), damaged=True)
        return Block(cells, statistics, kept)

    def blocks(self, measures: Sequence[str] | None = None) -> Iterator[Block]:
        return (self.read(chunk, measures) for chunk in self.chunks)

    def write(self, block: Block) -> None:
        self._check_not_replaced()
        for name, values in block.by_agent.items():
            self._array(name)[block.cells] = values
        # Last, and as one file: this is what marks the agents as done.
        self._array("statistics")[..., block.cells] = block.statistics

    def _kept(self, measures: Iterable[str] | None) -> list[str]:
        return self.agent_measures if measures is None or not self.agent_measures else [*measures]

    def _open_array(self, name: str) -> zarr.Array:
        array = self._group[name]
        assert isinstance(array, zarr.Array)
        # So that a chunk's absence always means that it is lost.
        return array.with_config({"write_empty_chunks": True})

    def _read(self, name: str, selection: Any, keys: Iterable[str]) -> np.ndarray:
        try:
            for key in keys:
                (self.path / name / "c" / key).stat()
            return np.asarray(self._array(name)[selection])
        except (FileNotFoundError, ValueError, RuntimeError):
            problem = f"{self.path / name} is damaged. Run the sweep again to repair it."
            raise DamagedError(problem) from None
        finally:
            self._check_not_replaced()

    def _check_not_replaced(self) -> None:
        if not self.path.exists() or self.path.stat().st_ino != self._identity:
            raise SweepError(f"{self.path} was extended or moved while it was in use")
