"""A file's tag travels as a number that sorts as the tag does, and becomes text as late as it can.

before:  Output(files) <- Group(word; files = the set of tags) <- Scan(tag)
after:   Output(the names of files) <- Group(word; files = the set of numbers) <- Scan(number)
"""

from collections.abc import Mapping
from dataclasses import replace

from pyglet_latin.plan import expressions as ex
from pyglet_latin.plan.expressions import Column, Expr
from pyglet_latin.plan.operators import (
    Explode,
    Filter,
    Group,
    Measure,
    Node,
    Output,
    Project,
    Scan,
    Tokens,
    new_column,
)
from pyglet_latin.plan.reducers import COUNT
from pyglet_latin.plan.traversal import Plan, rebuild
from pyglet_latin.plan.types import INT, TEXTS, BagType, TupleType

type Late = dict[str, Expr]
"""The columns that a node no longer has, each with how to compute it from one that it has."""


def number_tags(plan: Plan) -> Plan:
    late: dict[Node, Late] = {}

    def build(node: Node, inputs: list[Node]) -> Node:
        below = [late[each] for each in node.inputs]
        operator, late[node] = node.operator, {}
        if isinstance(operator, Scan):
            operator, late[node] = _scan(operator)
        elif any(below) and len(inputs) == 1 and _can_wait(node, below[0]):
            operator = operator.rewritten(lambda value: value.substitute(below[0]))
            if isinstance(operator, Project):
                operator, late[node] = _project(operator, below[0])
            elif isinstance(operator, Group):
                operator, late[node] = _group(operator)
            else:
                late[node] = below[0]
        else:
            inputs = [_caught_up(*each) for each in zip(inputs, below, node.inputs, strict=True)]
        return Node(operator, tuple(inputs), node.origin)

    return rebuild(plan, build)


def _can_wait(node: Node, late: Late) -> bool:
    if isinstance(node.operator, Tokens):
        return node.operator.text.name not in late
    return isinstance(node.operator, Project | Filter | Explode | Group | Output)


def _caught_up(node: Node, late: Late, original: Node) -> Node:
    values = {name: late.get(name, ex.column(name, of)) for name, of in original.columns.items()}
    return node.then(Project(values)) if late else node


def _scan(scan: Scan) -> tuple[Scan, Late]:
    if not scan.tag or not scan.loader.tag or not scan.files:
        return scan, {}
    tags = tuple(sorted({scan.loader.tag.of(file) for file in scan.files}))
    number = new_column(INT, "file")
    return replace(scan, tag=number, tags=tags), {scan.tag.name: ex.Nth(scan.tag.type, (number,), tags)}


def _as_tag(value: Expr) -> ex.Nth | None:
    if isinstance(value, ex.Cast) and value.type in TEXTS and (inner := _as_tag(value.args[0])):
        return replace(inner, type=value.type)
    return value if isinstance(value, ex.Nth) and isinstance(value.args[0], Column) else None


def _project(project: Project, below: Mapping[str, Expr]) -> tuple[Project, Late]:
    """A number gets a new name where its tag did, since the two sides of a join must not share one."""
    values, late = {}, {}
    for name, value in project.values.items():
        postponed = _as_tag(value) or (value if value in below.values() else None)
        if postponed is None:
            values[name] = value
            continue
        source = postponed.args[0]
        held = source if name in below and isinstance(source, Column) else new_column(source.type, name)
        values[held.name], late[name] = source, postponed.with_args(held, *postponed.args[1:])
    return Project(values), late


def _group(group: Group) -> tuple[Group, Late]:
    late: Late = {}
    keys, values, measures = list(group.keys), list(group.keys_by_input[0]), {}
    for position, value in enumerate(values):
        if tag := _as_tag(value):
            number = new_column(INT, "file")
            late[keys[position].name] = tag.with_args(number)
            keys[position], values[position] = number, tag.args[0]
    for name, measure in group.measures.items():
        if found := _numbered_bag(measure):
            bag, measures[bag.name], late[name] = found
        elif measure.reducer is COUNT and (tag := _as_tag(measure.value)):
            measures[name] = replace(measure, value=tag.args[0])
        else:
            measures[name] = measure
    return replace(group, keys=tuple(keys), keys_by_input=(tuple(values),), measures=measures), late


def _numbered_bag(measure: Measure) -> tuple[Column, Measure, Expr] | None:
    row = measure.value
    is_plain = not measure.reducer and (measure.shrink is None or isinstance(measure.shrink, ex.BagDistinct))
    if not is_plain or not isinstance(row, ex.MakeTuple) or not any(tags := [*map(_as_tag, row.args)]):
        return None
    numbered = ex.make_tuple([tag.args[0] if tag else field for tag, field in zip(tags, row.args, strict=True)])
    assert isinstance(numbered.type, TupleType)
    bag = new_column(BagType(numbered.type), "files")
    fields = [ex.item(ex.element_of(bag), position) for position in range(len(tags))]
    named = row.with_args(*(tag.with_args(field) if tag else field for tag, field in zip(tags, fields, strict=True)))
    shrink = ex.BagDistinct(bag.type, (bag,)) if measure.shrink else None
    return bag, replace(measure, type=bag.type, value=numbered, shrink=shrink), ex.BagMap(measure.type, (bag, named))
