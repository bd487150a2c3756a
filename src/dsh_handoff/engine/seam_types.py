"""The host's operations as TypeScript, for `tsc` to check the plugin against.

`python -m dsh_handoff.engine.seam_types > plugin/host/seam.d.ts` writes it; a test fails when it is out of
date.
"""

import inspect
import json
from collections.abc import Callable

from msgspec import inspect as shapes

import dsh_handoff.engine.main  # noqa: F401 (it imports every module that declares an operation)
from dsh_handoff.engine.seam import DECLARED, wire_name

_HEAD = """// Generated from the engine's @operation methods. Do not edit; run:
// python -m dsh_handoff.engine.seam_types > plugin/host/seam.d.ts

type Operation<Params, Result> = (params: Params, engineGone: AbortSignal) => Result | Promise<Result>

/** What one module of the plugin carries out. */
export type SomeOperations = Partial<Operations>
"""
_PLAIN = {
    shapes.AnyType: "any",
    shapes.RawType: "unknown",
    shapes.NoneType: "null | undefined",
    shapes.BoolType: "boolean",
    shapes.IntType: "number",
    shapes.FloatType: "number",
    shapes.StrType: "string",
}


def seam_types() -> str:
    interfaces: dict[type, str] = {}
    operations = [f"  {name}: {_operation(DECLARED[name], interfaces)}\n" for name in sorted(DECLARED)]
    assert len({shape.__name__ for shape in interfaces}) == len(interfaces), "two shapes share a name"
    named = sorted(interfaces.values())
    return "\n".join([_HEAD, f"export interface Operations {{\n{''.join(operations)}}}\n", *named])


def _operation(declaration: Callable[..., object], interfaces: dict[type, str]) -> str:
    signature = inspect.signature(declaration)
    params = ", ".join(
        f"{wire_name(name)}: {_spelled(shapes.type_info(parameter.annotation), interfaces)}"
        for name, parameter in signature.parameters.items()
        if name != "self"
    )
    returned = signature.return_annotation
    result = "void" if returned is None else _spelled(shapes.type_info(returned), interfaces)
    return f"Operation<{f'{{ {params} }}' if params else 'unknown'}, {result}>"


def _spelled(shape: shapes.Type, interfaces: dict[type, str]) -> str:
    """The TypeScript for a type. The structs in it are added to `interfaces`."""
    match shape:
        case shapes.StructType(cls=cls, fields=fields) | shapes.TypedDictType(cls=cls, fields=fields):
            name = cls.__name__.lstrip("_")
            if cls not in interfaces:
                interfaces[cls] = ""  # It may refer to itself.
                lines = (
                    f"  {each.encode_name}{'?' * (not each.required)}: {_spelled(each.type, interfaces)}\n"
                    for each in fields
                )
                interfaces[cls] = f"export interface {name} {{\n{''.join(lines)}}}\n"
            return name
        case shapes.UnionType(types=options):
            return " | ".join(_spelled(option, interfaces) for option in options)
        case shapes.LiteralType(values=values):
            return " | ".join(map(json.dumps, values))
        case shapes.CollectionType(item_type=item):
            return f"Array<{_spelled(item, interfaces)}>"
        case shapes.TupleType(item_types=items):
            return f"[{', '.join(_spelled(item, interfaces) for item in items)}]"
        case shapes.DictType(value_type=value):
            return f"Record<string, {_spelled(value, interfaces)}>"
    return _PLAIN[type(shape)]


if __name__ == "__main__":
    print(seam_types(), end="")
