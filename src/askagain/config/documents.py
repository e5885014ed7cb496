"""Reading and merging YAML documents, before they are checked."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from askagain.errors import UserError

Document = dict[str, Any]

_INT, _FLOAT = "tag:yaml.org,2002:int", "tag:yaml.org,2002:float"


class _Int(int):
    spelt: str


class _Float(float):
    spelt: str


def _ambiguous(kind: type[_Int | _Float], number: float, text: str) -> float:
    """YAML 1.1 has `1e5` and `09` as text. They stay so where text is wanted, as in a revision."""
    if not isinstance(yaml.safe_load(text), str):
        return number
    both = kind(number)
    both.spelt = text
    return both


class _Loader(yaml.SafeLoader):
    """Refuses a key that is written twice, and reads numbers as YAML 1.2 does."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        lines: dict[str, int] = {}
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                if key.value in lines:
                    raise UserError(
                        f"line {key.start_mark.line + 1}: `{key.value}` is written twice (first on "
                        f"line {lines[key.value]}), and only the last would count. Merge the two."
                    )
                lines[key.value] = key.start_mark.line + 1
        return node

    def construct_whole_number(self, node: yaml.ScalarNode) -> float | str:
        text = node.value.replace("_", "")
        if ":" in text:  # YAML 1.1 reads 1:30 as 90
            return str(node.value)
        number = int(text, 10 if text.lstrip("+-").isdecimal() else 0)
        return _ambiguous(_Int, number, node.value)

    def construct_real_number(self, node: yaml.ScalarNode) -> float:
        return _ambiguous(_Float, self.construct_yaml_float(node), node.value)


_Loader.add_constructor(_INT, _Loader.construct_whole_number)
_Loader.add_constructor(_FLOAT, _Loader.construct_real_number)
_Loader.add_implicit_resolver(_INT, re.compile(r"[-+]?0\d+$"), list("-+0"))
_Loader.add_implicit_resolver(
    _FLOAT, re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+$"), list("-+.0123456789")
)


def read_yaml(path: Path) -> Document:
    try:
        content = path.read_bytes()
        if _is_json(content):  # which may be indented with tabs, as YAML may not
            content = content.replace(b"\t", b" ")
        document = yaml.load(content, _Loader)
    except OSError as error:
        raise UserError(f"{path}: cannot be read ({error.strerror}). Check the path.") from error
    except UserError as error:
        raise UserError(f"{path}, {error}") from None
    except RecursionError:
        raise UserError(f"{path}: is nested too deeply for settings. Flatten it.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UserError(
            f"{path}, line {line}: not valid YAML ({error.problem}). Check the indentation, "
            "and put text with a colon or a brace in quotes."
        ) from error
    except yaml.YAMLError as error:
        raise UserError(f"{path}: not readable as text. Save it as UTF-8.") from error
    except ValueError as error:
        raise UserError(f"{path}: a value cannot be read ({error}). Put it in quotes.") from error
    if not isinstance(document, dict):
        raise UserError(f"{path}: holds no settings. Write them as `key: value` lines.")
    return document


def reread(config: Mapping[str, Any], files: Iterable[Path]) -> Document:
    """A config that Snakemake has merged from `files`, with their values as `read_yaml` has them.

    What came from the command line or from a template stays as it is.
    """
    result = dict(config)
    for file in files:
        content = file.read_bytes()
        if b"__use_yte__" not in content:
            ours = read_yaml(file)
            if not _is_json(content):
                result = _corrected(result, yaml.safe_load(content), ours)
    return result


def merged(base: Mapping[str, Any], *layers: Mapping[str, Any]) -> Document:
    """Lay each mapping over the one before: mappings merge, and all else is replaced."""
    result = dict(base)
    for layer in layers:
        for key, value in layer.items():
            below = result.get(key)
            both = isinstance(below, Mapping) and isinstance(value, Mapping)
            result[key] = merged(result[key], value) if both else value
    return result


def _corrected(value: Any, theirs: Any, ours: Any) -> Any:
    if all(isinstance(each, Mapping) for each in (value, theirs, ours)):
        return {
            key: _corrected(inner, theirs[key], ours[key])
            if key in theirs and key in ours
            else inner
            for key, inner in value.items()
        }
    return ours if value == theirs else value


def _is_json(content: bytes) -> bool:
    with suppress(ValueError):
        return isinstance(json.loads(content), dict)
    return False
