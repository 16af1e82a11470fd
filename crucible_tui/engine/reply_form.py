"""A reply's form in words, for a short prompt on a lane with no grammar to enforce it."""

from __future__ import annotations

import json
from typing import Any

from crucible_tui.core.lane import Shape

_BADGE = (
    "The first line is one of [MAINTAINED], [PARTIALLY_CONCEDED] or [SHIFTED]: whether your"
    " position stands, gave some ground, or changed."
)
_QUOTE = 'Copy one sentence of {whose} exactly, alone on a line that starts with "> ".'
_SUPPORT = (
    "The last line is [SUPPORT n], where n from 0 to 100 is the probability that the answer to"
    " the question is yes."
)


def form_in_words(shape: Shape, *, has_files: bool) -> str:
    """Empty if any text will do."""
    if shape.schema:
        outline = _outline(shape.schema, shape.schema.get("$defs", {}))
        return f"Answer with this JSON object, filled in, and nothing else:\n{outline}"
    rules = []
    if shape.badge:
        rules += [_BADGE, _QUOTE.format(whose="another speaker")]
    elif shape.support and has_files:
        rules.append(_QUOTE.format(whose="a context file"))
    if shape.headings:
        leads = ", ".join(f"**{heading}:**" for heading in shape.headings)
        rules.append(f"Write a short paragraph after each of these: {leads}")
    if shape.labels:
        tags = ", ".join(f"[{label}]" for label in shape.labels)
        rules.append(f'Give two or three list items. Each starts with "- " and one of {tags}.')
    if shape.support:
        rules.append(_SUPPORT)
    return "\n".join(rules)


def _outline(schema: dict[str, Any], definitions: dict[str, Any], name: str = "") -> str:
    if "$ref" in schema:
        return _outline(definitions[schema["$ref"].rpartition("/")[2]], definitions, name)
    if "anyOf" in schema:
        return " or ".join(_outline(option, definitions, name) for option in schema["anyOf"])
    if "enum" in schema:
        return " or ".join(json.dumps(value, ensure_ascii=False) for value in schema["enum"])
    match schema.get("type"):
        case "object":
            parts = schema["properties"].items()
            pairs = (f'"{key}": {_outline(part, definitions, key)}' for key, part in parts)
            return "{" + ", ".join(pairs) + "}"
        case "array":
            count = f" (at least {schema['minItems']})" if schema.get("minItems") else ""
            return f"[{_outline(schema['items'], definitions, name)}, ...{count}]"
        case "integer":
            bounded = {"minimum", "maximum"} <= schema.keys()
            return f"{schema['minimum']} to {schema['maximum']}" if bounded else "a number"
        case "boolean":
            return "true or false"
        case "null":
            return "null"
    return '"a sentence from above, copied exactly"' if name == "quote" else '"..."'
