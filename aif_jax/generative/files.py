"""YAML files as validated data, with errors that give the file, the line and the key."""

import contextlib
import itertools
import re
import typing
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import pydantic
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML, MappingNode, Node, ScalarNode, SequenceNode, YAMLError
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from aif_jax.errors import InputError, Location, unknown

MAX_BYTES = 2**20
MAX_VALUES = 1_000_000
"""The most values in a file once its aliases are written out."""

_MISTYPED = (
    (r"[-+]?[\d.]+([eE][-+]?\d+)?", "Remove the quotes."),
    (r"[-+]?\d{1,3}(,\d{3})+|[-+]?\d+,\d+", "Write a number with no commas, as 0.5 or 1000."),
    (r"[\d.]+ ?/ ?[\d.]+|[\d.]+ ?%", "Write it as a decimal, such as 0.125."),
    (r"[-+\d.e]+([,; ]+[-+\d.e]+)+", "A list goes in brackets, as [0.5, 1, 2]."),
)

T = TypeVar("T", bound=pydantic.BaseModel)


class FileError(InputError):
    """An input error whose message starts with the file and line that hold it."""

    def __init__(self, problem: str, path: Location = (), place: str = "") -> None:
        super().__init__(problem, path)
        self.place = place

    def __str__(self) -> str:
        return f"{self.place}: {super().__str__()}"


def read_yaml(path: str | Path) -> Any:
    """Return a YAML file's contents as plain dictionaries, lists and scalars."""
    yaml = YAML(typ="safe", pure=True)
    content = _read_bytes(Path(path))
    try:
        root = yaml.compose(content)
        if root is None:
            raise FileError("the file is empty.", place=str(path))
        _count_values(root, {}, path)
        return yaml.constructor.construct_document(root)
    except MarkedYAMLError as error:
        line = (error.problem_mark or error.context_mark).line + 1
        problem = ", ".join(part for part in (error.context, error.problem) if part)
        hint = _hint(problem, b"".join(content.splitlines()[max(0, line - 2) : line]))
        raise FileError(f"not valid YAML: {problem}.{hint}", place=f"{path}:{line}") from None
    except ReaderError:
        raise FileError("this is not UTF-8 text. Save it as UTF-8.", place=str(path)) from None
    except RecursionError:
        problem = "it is nested too deeply, or an alias refers to itself."
        raise FileError(problem, place=str(path)) from None
    except InputError:
        raise
    except (YAMLError, ValueError, TypeError) as error:
        raise FileError(f"not valid YAML: {error}.", place=str(path)) from None


def load(path: str | Path, schema: type[T]) -> T:
    """Read a YAML file and validate it."""
    with located(path):
        return validated(schema, read_yaml(path))


def validated(schema: type[T], data: Any) -> T:
    """Validate data, raising one `InputError` for the most telling of its faults."""
    try:
        return schema.model_validate(data)
    except pydantic.ValidationError as error:
        faults = error.errors(include_url=False)
    # A misspelt key also shows up as a missing one, and a union fails once for each member.
    fault = max(
        faults,
        key=lambda f: (f["type"] != "missing", len(_keys_in(data, f["loc"])), _is_ours(f)),
    )
    raise _explain(fault, schema, data) from None


@contextlib.contextmanager
def located(path: str | Path) -> Iterator[None]:
    """Give input errors raised in this block the line of `path` that their key is on."""
    try:
        yield
    except FileError:
        raise
    except InputError as error:
        root = YAML(typ="safe", pure=True).compose(_read_bytes(Path(path)))
        line = _line_of(root, error.path)
        place = f"{path}:{line}" if line else str(path)
        raise FileError(error.problem, error.path, place) from None


def _read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise FileError(f"cannot read it: {error.strerror}.", place=str(path)) from None
    if len(content) > MAX_BYTES:
        raise FileError(f"the file is larger than {MAX_BYTES >> 20} MiB.", place=str(path))
    return content


def _hint(problem: str, nearby: bytes) -> str:
    if "'\\t'" in problem:
        return " Indent with spaces, not tabs."
    if "\N{NO-BREAK SPACE}".encode() in nearby:
        return " Replace the no-break space here or on the line above with a plain one."
    if problem.startswith("mapping values") or "expected ':'" in problem:
        return " Check the indentation, put a space after each key's colon, and quote other colons."
    return ""


def _refuse_decimal_commas(node: Node, children: list[Node], path: str | Path) -> None:
    """Refuse [0,25, 1], which YAML reads as three numbers. [0,25,1] and [0, 25, 1] pass."""
    items = [child for child in children if isinstance(child, ScalarNode) and child.value]
    pairs = list(itertools.pairwise(items))
    joined = [(a, b) for a, b in pairs if b.start_mark.index == a.end_mark.index + 1]
    for a, b in joined if node.flow_style and len(joined) < len(pairs) else ():  # pyright: ignore[reportAttributeAccessIssue]
        if re.fullmatch(r"[-+]?\d+,\d+", typed := f"{a.value},{b.value}"):
            problem = f"{typed} is ambiguous. Write a decimal with a point, leave out a thousands "
            problem += "separator, or put a space after a comma between two numbers."
            raise FileError(problem, place=f"{path}:{a.start_mark.line + 1}")


def _count_values(node: Node, counted: dict[int, int], path: str | Path) -> int:
    """Count values as if aliases were written out, without writing them out."""
    if isinstance(node, ScalarNode):
        return 1
    if id(node) not in counted:
        is_mapping = isinstance(node, MappingNode)
        children = [part for pair in node.value for part in pair] if is_mapping else node.value
        _refuse_decimal_commas(node, children, path)
        counted[id(node)] = 1 + sum(_count_values(child, counted, path) for child in children)
    if counted[id(node)] > MAX_VALUES:
        problem = f"its aliases expand to more than {MAX_VALUES:,} values."
        raise FileError(problem, place=f"{path}:{node.start_mark.line + 1}")
    return counted[id(node)]


def _line_of(node: Node, keys: Location) -> int | None:
    """Return the line of the innermost of `keys` that the file spells out."""
    line = None
    for key in keys:
        if isinstance(node, MappingNode):
            children = {str(name.value): (name, value) for name, value in node.value}
        elif isinstance(node, SequenceNode):
            children = {str(index): (item, item) for index, item in enumerate(node.value)}
        else:
            break
        if str(key) not in children:
            break
        marked, node = children[str(key)]
        line = marked.start_mark.line + 1
    return line


def _keys_in(data: Any, location: Location) -> Location:
    """Keep the parts of pydantic's location that are keys in the data, and not its own tags."""
    keys = []
    for key in location:
        is_list = isinstance(data, Sequence) and not isinstance(data, str)
        if (isinstance(data, Mapping) and key in data) or (is_list and key in range(len(data))):
            keys.append(key)
            data = data[key]  # pyright: ignore[reportArgumentType, reportCallIssue]
    return tuple(keys)


def _is_ours(fault: ErrorDetails) -> bool:
    return fault["type"] in ("extra_forbidden", "value_error")


def _explain(fault: ErrorDetails, schema: type[pydantic.BaseModel], data: Any) -> InputError:
    keys, context, given = _keys_in(data, fault["loc"]), fault.get("ctx", {}), fault["input"]
    match fault["type"]:
        case "value_error" if isinstance(cause := context["error"], InputError):
            return cause if isinstance(cause, FileError) else cause.under(*keys)
        case "value_error":
            return InputError(str(context["error"]), keys)
        case "extra_forbidden":
            return unknown("key", fault["loc"][-1], _keys_at(schema, fault["loc"][:-1]), keys)
        case "literal_error":
            options = context["expected"].replace(" or ", ", ").replace("'", "").split(", ")
            return unknown("choice", given, options, keys)
        case "missing":
            return InputError(f"the key '{fault['loc'][-1]}' is missing. Add it.", keys)
        case "model_type" | "dict_type":
            expected = "keys with values, such as 'key: value'"
        case "tuple_type" | "list_type":
            expected = "a list"
        case _ if fault["msg"].startswith("Input should be "):
            expected = fault["msg"].removeprefix("Input should be ")
        case _:
            return InputError(f"{fault['msg']}.", keys)
    shown = "nothing" if given is None else repr(given)[:60]
    return InputError(f"expected {expected}, not {shown}.{_remedy(fault['type'], given)}", keys)


def _remedy(fault: str, given: Any) -> str:
    """Say what to type where a number or a list was typed as text."""
    for pattern, remedy in _MISTYPED if isinstance(given, str) else ():
        if fault in ("float_type", "int_type", "tuple_type") and re.fullmatch(pattern, given):
            return f" {remedy}"
    return ""


def _keys_at(schema: type[pydantic.BaseModel], location: Location) -> list[str]:
    """Return the keys that the schema allows at a location."""
    fields = _fields_of(schema)
    for key in location:
        if key in fields:
            fields = _fields_of(fields[key])
    return [str(name) for name in fields]


def _fields_of(annotation: Any) -> dict[str | int, Any]:
    """Return the fields of the records in an annotation, looking through containers and unions."""
    if arguments := typing.get_args(annotation):
        return {key: field for part in arguments for key, field in _fields_of(part).items()}
    if isinstance(annotation, type) and issubclass(annotation, pydantic.BaseModel):
        return {f.alias or name: f.annotation for name, f in annotation.model_fields.items()}
    return {}
