"""The schemas of docs/schema, as published and closed."""

import json
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator, validators
from referencing import Registry, Resource

ROOT = Path(__file__).resolve().parents[2]
SCHEMAS = {path.name: json.loads(path.read_text()) for path in sorted((ROOT / "docs/schema").glob("*.schema.json"))}

# Fields by where they are defined: all of them, those that an output had, and those that were not null there.
defined, present, known = set(), set(), set()


def close(schema, place):
    """Without references, and refusing undocumented fields and "" for unknown, unless a minLength allows that."""
    closed = inline(schema, place)
    if "properties" in closed:
        closed.setdefault("additionalProperties", False)
    if "string" in closed.get("type", ()):
        closed.setdefault("minLength", 1)
    return closed


def inline(schema, place):
    result = {key: value for key, value in schema.items() if key not in ("$ref", "$defs", "$schema", "allOf")}
    if "$ref" in schema:
        file, name = schema["$ref"].split("#/$defs/")
        file = file or place.split("#")[0]
        return inline(SCHEMAS[file]["$defs"][name], f"{file}#{name}") | result
    for key in ("items", "additionalProperties"):
        if key in schema:
            result[key] = close(schema[key], place)
    if "anyOf" in schema:
        result["anyOf"] = [close(choice, place) for choice in schema["anyOf"]]
    if "properties" in schema:
        fields = {name: f"{place}/{name}" for name in schema["properties"]}
        defined.update(fields.values())
        result["properties"] = {
            name: close(schema["properties"][name], field) | {"field": field} for name, field in fields.items()
        }
    for part in schema.get("allOf", ()):
        shared = inline(part, place)
        result["properties"] = shared["properties"] | result.get("properties", {})
        result["required"] = shared["required"] + result.get("required", [])
    return result


def note_field(validator, field, value, schema):
    present.add(field)
    if value is not None:
        known.add(field)


@cache
def closed(name):
    file = f"{name}.schema.json"
    return validators.extend(Draft202012Validator, {"field": note_field})(close(SCHEMAS[file], file + "#"))


@cache
def published(name):
    registry = Registry().with_resources((file, Resource.from_contents(schema)) for file, schema in SCHEMAS.items())
    return Draft202012Validator(SCHEMAS[f"{name}.schema.json"], registry=registry)


def faults(validator, document):
    """The innermost ones, each place in a list once."""

    def innermost(error):
        return [inner for cause in error.context for inner in innermost(cause)] or [error]

    errors = [inner for error in validator.iter_errors(document) for inner in innermost(error)]
    path = lambda error: "/".join(step for step in error.absolute_path if isinstance(step, str))  # noqa: E731
    return sorted({path(error) + " " + error.validator: error.message[-160:] for error in errors}.items())
